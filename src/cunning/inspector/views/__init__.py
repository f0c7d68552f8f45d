"""The tabs beside the field. Each file here that holds a `View` with a title adds one."""

import importlib
import pkgutil

from cunning.inspector.view import View


def all_views() -> list[type[View]]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    classes = {cls for module in modules for cls in vars(module).values() if isinstance(cls, type)}
    titled = (cls for cls in classes if issubclass(cls, View) and cls.TITLE)
    return sorted(titled, key=lambda cls: (cls.ORDER, cls.TITLE))
