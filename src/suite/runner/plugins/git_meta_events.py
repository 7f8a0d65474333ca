"""Writes the report that `git meta test` reads, beside this file."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

# Tests may replace any of these while they run.
_write, _encode, _getpid = os.write, json.JSONEncoder().encode, os.getpid
_HERE = os.path.dirname(os.path.abspath(__file__))

with open(os.path.join(_HERE, "only.json"), encoding="utf-8") as _file:
    _listed = json.load(_file)
_only = None if _listed is None else {os.path.realpath(path) for path in _listed}


def is_wanted(path: str) -> bool:
    return _only is None or os.path.realpath(path) in _only


def file_of(module: str) -> str:
    return str(getattr(sys.modules.get(module), "__file__", None) or "")


def origins(owner: type | None, name: str, function: Any) -> list[tuple[str, str]]:
    """The files and names under which a test is declared or inherited."""
    if owner is not None:
        # Those after the class that defines it have a test that this one overrides.
        bases = [base for base in owner.__mro__ if hasattr(base, name)]
        end = next((at for at, base in enumerate(bases) if name in vars(base)), len(bases))
        bases = bases[: end + 1]
        found = [(base.__module__, f"{base.__qualname__}.{name}") for base in bases]
    else:
        found = [(getattr(function, "__module__", ""), getattr(function, "__qualname__", name))]
    return [(file_of(module), full.replace(".", "::")) for module, full in found if file_of(module)]


def _text(value: Any) -> Any:
    """Half a surrogate pair is not text."""
    if isinstance(value, str):
        return value[:4000].encode("utf-8", "replace").decode("utf-8")
    return [_text(item) for item in value] if isinstance(value, (list, tuple)) else value


class Report:
    def __init__(self) -> None:
        flags = os.O_WRONLY | os.O_APPEND
        self._events = os.open(os.path.join(_HERE, "events.jsonl"), flags)
        self._ticks = os.open(os.path.join(_HERE, "ticks"), flags)
        self._process = _getpid()
        self._emit("start")

    def _emit(self, event: object) -> None:
        # A test may fork.
        if _getpid() == self._process:
            _write(self._events, (_encode(event) + "\n").encode())

    def add(self, verdict: str, **case: Any) -> None:
        self._emit({verdict: {key: _text(value) for key, value in case.items()}})
        _write(self._ticks, b".")

    def end(self) -> None:
        self._emit("end")
