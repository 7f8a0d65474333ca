"""Tells `git meta test` the result of each test that unittest's text runner runs."""

from __future__ import annotations

import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

import git_meta_events as events

VERDICTS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addSubTest": "passed",
}
_run = unittest.TextTestRunner.run


def _leaves(test: Any) -> Iterator[Any]:
    if isinstance(test, unittest.BaseTestSuite):
        for inner in getattr(test, "subsuites", test):
            yield from _leaves(inner)
    else:
        yield test


def _unloaded(name: str) -> str:
    """The file or folder of a module that could not be imported."""
    for folder in sys.path:
        path = os.path.join(os.path.abspath(folder), *name.split("."))
        for candidate in (path + ".py", path):
            if os.path.exists(candidate):
                return candidate
    return os.getcwd()


def _describe(test: Any) -> dict[str, Any]:
    owner, name = type(test), getattr(test, "_testMethodName", "")
    if owner.__module__ == "unittest.loader":
        return {"path": _unloaded(name)}
    if owner.__module__ in ("doctest", "unittest.case"):
        return {"path": owner.__module__, "titles": [os.path.basename(test.id())]}
    return {
        "path": events.file_of(owner.__module__) or owner.__module__,
        "titles": [*owner.__qualname__.split("."), name],
        "origins": events.origins(owner, name, None),
    }


def _prune(suite: Any) -> None:
    def is_wanted(test: Any) -> bool:
        if isinstance(test, unittest.BaseTestSuite) or type(test).__module__ == "unittest.loader":
            _prune(test)
            return True
        return events.is_wanted(events.file_of(type(test).__module__))

    if type(suite) is unittest.TestSuite:
        vars(suite)["_tests"] = [test for test in suite if is_wanted(test)]


def _reason(detail: Any) -> str:
    if not isinstance(detail, tuple):
        return str(detail or "")
    text = "".join(traceback.format_exception_only(detail[0], detail[1]))
    return text.strip().splitlines()[-1] if "Failed to import test module" in text else text


class Recorder:
    def __init__(self, suite: Any) -> None:
        self.report = events.Report()
        self.depth = 0
        self.cases: dict[str, dict[str, Any]] = {}
        # The tests of each class and module, for a set-up that fails.
        self.members: dict[str, list[dict[str, Any]]] = {}
        for test in _leaves(suite):
            owner, case = type(test), _describe(test)
            self.cases[test.id()] = case
            for name in (owner.__module__, f"{owner.__module__}.{owner.__qualname__}"):
                self.members.setdefault(name, []).append(case)

    def watch(self, result: Any, method: str) -> None:
        original = getattr(result, method)

        def watched(test: Any, *details: Any) -> Any:
            if self.depth == 0:
                self.record(method, test, *details)
            self.depth += 1
            try:
                return original(test, *details)
            finally:
                self.depth -= 1

        setattr(result, method, watched)

    def record(self, method: str, test: Any, *details: Any) -> None:
        verdict, suffix = VERDICTS[method], ""
        if method == "addSubTest":
            test, verdict = details[0], "failed" if details[1] else "passed"
        message = _reason(details[-1]) if details else ""
        if method == "addExpectedFailure":
            message = "expected to fail"
        elif method == "addUnexpectedSuccess":
            message = "it passed, but is expected to fail"
        if hasattr(test, "_subDescription"):
            test, suffix = test.test_case, " " + test._subDescription()
        if isinstance(test, unittest.TestCase):
            cases = [self.cases.get(test.id()) or _describe(test)]
        else:
            scope = test.id().partition("(")[2].rstrip(")")
            cases = self.members.get(scope, [{"path": os.getcwd()}])
        for case in cases:
            self.report.add(verdict, suffix=suffix, message=message, **case)


def run(runner: Any, suite: Any) -> Any:
    # A test may use a runner of its own.
    here = os.path.dirname(__file__)
    if os.environ.get("GIT_META_UNITTEST") == here:
        return _run(runner, suite)
    os.environ["GIT_META_UNITTEST"] = here
    setattr(unittest.TextTestRunner, "run", _run)  # noqa: B010
    _prune(suite)
    recorder, make = Recorder(suite), runner._makeResult

    def make_watched() -> Any:
        result = make()
        for method in VERDICTS:
            recorder.watch(result, method)
        return result

    runner._makeResult, runner.failfast = make_watched, False
    try:
        result = _run(runner, suite)
    finally:
        del runner._makeResult
        os.environ.pop("GIT_META_UNITTEST", None)
        setattr(unittest.TextTestRunner, "run", run)  # noqa: B010
    if not result.shouldStop:
        recorder.report.end()
    return result


setattr(unittest.TextTestRunner, "run", run)  # noqa: B010
