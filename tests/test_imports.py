from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("sitewatch", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "sitewatch.config.model" in imports["sitewatch.config.load"]
    # The package's own module names the public API lazily, and everything may read its version.
    del imports["sitewatch"]
    TopologicalSorter(imports).prepare()  # raises CycleError, with the circle
