"""The user's own files that a game is made of."""

import ast
import hashlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from cunning.worlds.own_game.game_version import MAIN_FILE
from cunning.worlds.own_game.source import CommandSource, FunctionSource, Source, is_library, is_ours


def loaded_modules() -> dict[str, str]:
    """The file of each module in this process that is no library's."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: file for name, file in files.items() if isinstance(file, str) and _is_users(file)}


def game_files(source: Source, loaded: Mapping[str, str]) -> dict[str, Path]:
    """By a name that stays when the game's folder moves. `loaded` are the modules of a process that played it.

    The import statements are followed as well, since one inside a function may not have run yet.
    """
    if isinstance(source, CommandSource):
        named = [Path(word) for word in source.words if _is_users(word)]
        scripts = _with_imports({file.stem: file for file in named if file.suffix == ".py"})
        return scripts | {file.name: file for file in named if file.suffix != ".py"}
    files = _with_imports({name: Path(file) for name, file in loaded.items()})
    if isinstance(source, FunctionSource) and (main := source.file or files.get(source.module)):
        return {name: file for name, file in files.items() if not file.samefile(main)} | {MAIN_FILE: main}
    return files


def digest_of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_users(file: str) -> bool:
    is_file = os.path.isfile(file)  # noqa: PTH113 (a command's word may be too long for a Path)
    return is_file and not is_ours(file) and not is_library(file)


def _with_imports(modules: Mapping[str, Path]) -> dict[str, Path]:
    found, waiting = dict(modules), list(modules)
    roots = dict.fromkeys(_root_of(name, file) for name, file in modules.items())
    while waiting:
        importer = waiting.pop()
        for name in _imported_names(importer, found[importer]):
            stems = [root.joinpath(*name.split(".")) for root in roots]
            files = [
                file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")) if _is_users(str(file))
            ]
            if files and name not in found:
                found[name] = files[0]
                waiting.append(name)
    return found


def _package_of(name: str, file: Path) -> list[str]:
    return name.split(".") if file.stem == "__init__" else name.split(".")[:-1]


def _root_of(name: str, file: Path) -> Path:
    """The folder that it was imported from."""
    parents = file.absolute().parents
    return parents[min(len(_package_of(name, file)), len(parents) - 1)]


def _imported_names(name: str, file: Path) -> Iterator[str]:
    """Each module that its import statements may mean, and the packages above it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # a compiled module, or one that fails when it is imported
        return
    package = _package_of(name, file)
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        base = []
        if isinstance(node, ast.ImportFrom):
            base += package[: len(package) + 1 - node.level] if node.level else []
            base += node.module.split(".") if node.module else []
        for alias in node.names:
            parts = [*base, *alias.name.split(".")]
            yield from (".".join(parts[:length]) for length in range(1, len(parts) + 1))
