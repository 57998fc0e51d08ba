"""No module imports itself by way of others, even inside a function or only for types."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_circle():
    graph = grimp.build_graph("template_lens", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # This raises CycleError, with the circle's modules.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
