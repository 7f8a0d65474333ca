"""Makes Python import from the scratch copy what it would import from the work tree.

An editable install leads to the work tree, by an entry in sys.path or by a finder.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))


def listed(name: str) -> list[str]:
    with open(os.path.join(HERE, name), "rb") as file:
        return [os.fsdecode(part) for part in file.read().split(b"\0") if part]


WORK_TREE, COPY = listed("trees")


def in_copy(path: str) -> str:
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(WORK_TREE + os.sep):
        return path
    moved = COPY + real[len(WORK_TREE) :]
    # A virtual environment is linked, not copied.
    return path if os.path.realpath(moved) == real else moved


class Redirect:
    """Stands in for a finder that an installed package has added."""

    def __init__(self, finder: object) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> object:
        return getattr(self.finder, name)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec: ModuleSpec | None = getattr(self.finder, "find_spec")(name, path, target)  # noqa: B009
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        origin = in_copy(spec.origin)
        if origin == spec.origin:
            return spec
        return spec_from_file_location(name, origin) if os.path.exists(origin) else None


def is_added(finder: object) -> bool:
    module = getattr(finder, "__module__", "")
    return hasattr(finder, "find_spec") and not module.startswith("_frozen_importlib")


def start() -> None:
    own = [os.path.abspath(entry) for entry in sys.path].index(HERE)
    sys.path[:] = [in_copy(entry) for entry in sys.path if os.path.abspath(entry) != HERE]
    sys.path.extend(listed("roots"))
    sys.meta_path[:] = [Redirect(it) if is_added(it) else it for it in sys.meta_path]
    for name, module in list(sys.modules.items()):
        # setuptools finds namespace packages by these tables, through another hook.
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({key: in_copy(path) for key, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = [in_copy(path) for path in paths]
    if os.environ.get("GIT_META_REPLAY_PLUGINS") is None and listed("plugins"):
        os.environ["GIT_META_REPLAY_PLUGINS"] = "off"
        options = [f"-p no:{name}" for name in listed("plugins")]
        os.environ["PYTEST_ADDOPTS"] = " ".join([*options, os.environ.get("PYTEST_ADDOPTS", "")])
    hidden = PathFinder.find_spec("sitecustomize", sys.path[own:])
    if hidden and hidden.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(hidden)
        hidden.loader.exec_module(module)


start()
