"""Tells `git meta test` the result of each test. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import importlib
import os
from collections.abc import Generator
from typing import Any

import git_meta_events as events

pytest: Any = importlib.import_module("pytest")
Wrapper = Generator[None, Any, None]


def _reason(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail {report.wasxfail}".strip()
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[-1])
    lines = report.longreprtext.splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return "\n".join(errors or lines[-8:])


def _path(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def _describe(item: Any) -> dict[str, Any]:
    name = getattr(item, "originalname", None) or item.name.split("[")[0]
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    case = {"path": _path(item), "titles": [*classes, name], "suffix": item.name[len(name) :]}
    if isinstance(item, pytest.Function):
        case["origins"] = events.origins(item.cls, name, item.function)
    return case


def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        # pytest gives up here, so no test of the suite runs.
        report = events.Report()
        report.add("failed", path=os.getcwd(), message=str(error))
        report.end()


def pytest_make_collect_report(collector: Any) -> Wrapper:
    outcome = yield
    if outcome.excinfo is None:
        outcome.get_result().git_meta = _path(collector)


def pytest_runtest_makereport(item: Any) -> Wrapper:
    outcome = yield
    if outcome.excinfo is None:
        # An attribute travels with the report from a worker of xdist.
        item.git_meta = getattr(item, "git_meta", None) or _describe(item)
        outcome.get_result().git_meta = item.git_meta


def pytest_pycollect_makemodule(parent: Any) -> Wrapper:
    outcome = yield
    module = None if outcome.excinfo else outcome.get_result()
    is_file = isinstance(module, pytest.Module) and not _path(module).endswith("__init__.py")
    if module and is_file and not events.is_wanted(_path(module)):
        module.collect = list


for _hook in (
    pytest_load_initial_conftests,
    pytest_make_collect_report,
    pytest_runtest_makereport,
    pytest_pycollect_makemodule,
):
    pytest.hookimpl(hookwrapper=True, tryfirst=True)(_hook)


def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    for option in ("stepwise", "stepwise_skip", "update_snapshots", "snapshot_update"):
        if hasattr(config.option, option):
            setattr(config.option, option, False)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(str(config.rootdir)))


class Recorder:
    def __init__(self, root: str) -> None:
        self.root = root
        self.report = events.Report()
        self.open: dict[str, tuple[str | None, dict[str, Any]]] = {}
        self.is_whole = True

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            path = getattr(report, "git_meta", self.root)
            self.report.add(report.outcome, path=path, message=_reason(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self.open.pop(report.nodeid, None)
            return
        file, *titles = report.nodeid.split("[")[0].split("::")
        fallback = {"path": os.path.join(self.root, file), "titles": titles}
        case = dict(getattr(report, "git_meta", fallback))
        verdict = report.outcome
        if hasattr(report, "wasxfail") and not report.failed:
            verdict = "skipped"
        if verdict != "passed":
            case["message"] = _reason(report)
        if hasattr(report, "context") or report.when not in ("setup", "call", "teardown"):
            # A subtest, or a worker that died.
            describe = getattr(report, "_sub_test_description", str)
            self.report.add(verdict, **{**case, "suffix": f"{case.get('suffix', '')} {describe()}"})
            return
        known = self.open.setdefault(report.nodeid, (None, case))[0]
        # A test that was set up but never called has not passed.
        if known != "failed" and (verdict != "passed" or report.when == "call"):
            self.open[report.nodeid] = (verdict, case)
        if report.when == "teardown":
            known, case = self.open.pop(report.nodeid)
            self.report.add(known or "skipped", **case)

    def pytest_keyboard_interrupt(self) -> None:
        self.is_whole = False

    def pytest_internalerror(self) -> None:
        self.is_whole = False

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if self.is_whole and exitstatus not in (2, 3, 4):
            self.report.end()
