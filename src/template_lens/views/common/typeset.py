from template_lens.views.common.sheet import Sheet

__all__ = ["Sheet"]
