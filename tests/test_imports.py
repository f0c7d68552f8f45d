from graphlib import CycleError, TopologicalSorter

import grimp


def circle_in(package):
    """Imports within functions, and under TYPE_CHECKING, count too."""
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_files_import_each_other():
    assert circle_in("cunning") == []


def test_a_circle_that_only_annotations_close_is_found(write, monkeypatch, tmp_path):
    write("circular/__init__.py", "")
    write("circular/a.py", "from circular import b")
    write("circular/b.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from circular import a")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(circle_in("circular")) == {"circular.a", "circular.b"}
