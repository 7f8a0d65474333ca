"""Hooks into unittest once it is imported, and runs the `sitecustomize` that this hides."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys


class Hook:
    def find_spec(
        self, name: str, path: list[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "unittest":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_patch(module: object) -> None:
                load(sys.modules[name])
                importlib.import_module("git_meta_unittest")

            setattr(spec.loader, "exec_module", load_and_patch)  # noqa: B010
        return spec


# A program that a test starts is not the suite.
if os.environ.get("GIT_META_UNITTEST") != os.path.dirname(__file__):
    sys.meta_path.insert(0, Hook())  # type: ignore[arg-type]

_others = [path for path in sys.path if os.path.abspath(path) != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _hidden is not None and _hidden.loader is not None:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
