"""The files beside a researcher's model, which it may import."""

import pkgutil
import sys
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType


class Neighbours:
    """Inside this context, imports find one folder's files first, as a script's do.

    Outside it they are gone, so two models may each have a common.py, and a notebook a third.
    """

    def __init__(self, folder: Path) -> None:
        invalidate_caches()
        self._folder = str(folder)
        self._names = {module.name for module in pkgutil.iter_modules([self._folder])}
        self._names -= {"amodal", "__main__", *sys.stdlib_module_names}
        self._aside: dict[str, ModuleType] = {}

    def __enter__(self) -> None:
        self._swap()
        sys.path.insert(0, self._folder)

    def __exit__(self, *_: object) -> None:
        sys.path.remove(self._folder)
        self._swap()

    def _swap(self) -> None:
        """Exchange the loaded modules of these names for those that were set aside."""
        loaded = [name for name in self._names if name in sys.modules]
        if packages := tuple(f"{n}." for n in loaded if hasattr(sys.modules[n], "__path__")):
            loaded += [name for name in sys.modules if name.startswith(packages)]
        before, self._aside = self._aside, {name: sys.modules.pop(name) for name in loaded}
        sys.modules.update(before)
