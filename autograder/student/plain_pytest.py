"""Makes plain `pytest` work in a student's folder, with the verdicts and the feedback of `check`."""

import contextlib

import pytest

from autograder.files.course import CHECKS
from autograder.files.text import printable
from autograder.marking.course_marker import RECORDING
from autograder.marking.recording import Recording
from autograder.marking.session import by_id
from autograder.model.errors import UserError
from autograder.student.commands import student_sandbox
from autograder.student.workspace import Workspace, load_marker

_FEEDBACK = pytest.StashKey[str]()


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """The test file still holds the tests of a question that was removed."""
    with contextlib.suppress(OSError, ValueError):  # marking says what is wrong with the file
        removed = Recording.decode((config.rootpath / CHECKS / RECORDING).read_bytes()).removed
        marks = [item.get_closest_marker("question") for item in items]
        items[:] = [
            item for item, mark in zip(items, marks, strict=True) if not (mark and mark.kwargs["id"] in removed)
        ]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    """Marks first, since a verdict can rest on other tests. pytest's own loop then reports."""
    tests = by_id([item for item in session.items if item.get_closest_marker("question")])
    if not tests or session.config.option.collectonly:
        return
    folder = session.config.rootpath
    try:
        with student_sandbox() as sandbox:
            workspace = Workspace(folder, load_marker(folder, tests), sandbox)
            result = workspace.check(workspace.work(None)).result
    except UserError as error:
        pytest.exit(str(error), 2)
    if terminal := session.config.pluginmanager.get_plugin("terminalreporter"):
        terminal.write_line(printable(f"Checking {result.file}"))
    for question in result.questions:
        for case in question.cases:
            tests[case.id].stash[_FEEDBACK] = printable(case.complaint())


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> bool | None:
    if _FEEDBACK not in item.stash:
        return None
    text = item.stash[_FEEDBACK]
    report = pytest.TestReport(item.nodeid, item.location, {}, "failed" if text else "passed", text or None, "call")
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
