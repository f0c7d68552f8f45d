"""The tabs beside the field. Each file here that holds a `View` with a title adds one."""

import importlib
import pkgutil

from cunning.inspector.view import View


def all_views() -> list[type[View]]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    titled = (kind for kind in kinds if issubclass(kind, View) and kind.TITLE)
    return sorted(titled, key=lambda kind: (kind.ORDER, kind.TITLE))
