from template_lens.cli.options import spread_groups as spread_groups
