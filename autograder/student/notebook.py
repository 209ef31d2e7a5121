"""What a notebook's cells call: `check`, `submit` and `inputs`."""

import atexit
import contextlib
import functools
import json
import os
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder import preflight
from autograder.files.text import printable
from autograder.marking.display import named_arguments
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.reports.check import Check
from autograder.reports.notebook import check_html
from autograder.student import packing
from autograder.student.commands import student_sandbox
from autograder.student.history import follow, running_shell
from autograder.student.rehearsal import given_to, rehearse
from autograder.student.replay import short_id
from autograder.student.workspace import Workspace, find_folder

_FOLDER = find_folder(None) or Path.cwd()
if running_shell():
    follow(running_shell(), _FOLDER)  # from the set-up cell on, so that it sees which cells fail


def check(*questions: str) -> None:
    """Runs the public tests of these questions, or of all, on your functions as they are now defined."""
    _show(lambda: check_now([getattr(question, "__name__", question) for question in questions]))


def submit(file: str | None = None) -> None:
    """Checks your saved notebook from a clean start, then packs it to hand in."""
    _show(lambda: _submit(Path(file) if file else None))


def inputs(test: str, call: int = 1) -> dict[str, Any]:
    """The inputs of one call that a public test makes, by the names of their parameters."""
    marker = _workspace().marker
    for case in (case for question in marker.recording.questions for case in question.cases):
        if short_id(case) == test and 0 < call <= len(case.answers):
            answer = case.answers[call - 1]
            if not (answer.live or answer.call.on):
                return named_arguments(answer.call, answer.parameters)
            # A function, an object or a cache can only be had by running the test, on the caller's own code.
            namespace = sys._getframe(1).f_globals
            return dict(rehearse(marker, case, call, namespace, functools.partial(given_to, answer.parameters)))
    raise LookupError(f"No public test named {test!r} makes a call number {call}.")


def check_now(questions: Collection[str]) -> Check:
    with _in_use() as workspace:
        report = workspace.check(_live_work(workspace), questions)
        packing.remember_kernel(workspace, report.result)
    if report.focus and (failure := report.focus[1].failure) and failure.name:
        return replace(report, warnings=[*report.warnings, "Have you run the cell that defines it, without an error?"])
    return report


def _submit(file: Path | None) -> Check:
    colab = sys.modules.get("google.colab")
    with _in_use() as workspace:
        if colab and not file:
            file = _save_from_colab(workspace)
        elif not file:
            # This notebook, unless it is blank: someone who writes the script may open it only for the experiments.
            this = Path(os.environ.get("JPY_SESSION_NAME", "")).name
            file = workspace.folder / this if this in (draft.name for draft in workspace.drafts(None)) else None
        check_now([])
        report = packing.pack(workspace, file, _live_work(workspace))
    if colab:
        colab.files.download(report.packed)
    return report


def _save_from_colab(workspace: Workspace) -> Path:
    """Colab keeps the notebook in the browser, not on the kernel's disk."""
    from google.colab import _message, files  # noqa: F401  `files` serves the download

    path = workspace.folder / f"{workspace.marker.recording.slug}-colab.ipynb"
    reply = _message.blocking_request("get_ipynb", timeout_sec=60)
    if not reply:
        fix = "use File > Download > Download .ipynb, and hand that in."
        raise UserError("Colab did not hand over the notebook", fix)
    path.write_text(json.dumps(reply["ipynb"]), encoding="utf-8")
    return path


def _live_work(workspace: Workspace) -> Submission:
    if shell := running_shell():
        return follow(shell, _FOLDER).submission(workspace.marker.recording)
    script = getattr(sys.modules["__main__"], "__file__", None)
    return workspace.work(Path(script) if script else None)


@functools.cache
def _workspace() -> Workspace:
    sandbox = student_sandbox()
    atexit.register(sandbox.close)
    try:
        return Workspace.find(sandbox, _FOLDER)
    except BaseException:
        sandbox.close()
        raise


@contextlib.contextmanager
def _in_use() -> Iterator[Workspace]:
    """The kept-warm workspace. An interrupt may leave its sandbox in mid-sentence, so the next use starts afresh."""
    workspace = _workspace()
    try:
        yield workspace
    except UserError:
        raise
    except BaseException:
        _workspace.cache_clear()
        workspace.sandbox.close()
        raise


def _show(run: Callable[[], Check]) -> None:
    try:
        report = run()
    except KeyboardInterrupt:
        print("The check was interrupted.", file=sys.stderr)
    except (UserError, FileNotFoundError) as error:
        print(printable(str(error)), file=sys.stderr)
    except Exception as error:
        print(printable(preflight.crash(error, in_notebook=True)), file=sys.stderr)
    else:
        if running_shell():
            from IPython.display import display

            display({"text/html": check_html(report), "text/plain": report.text()}, raw=True)
        else:
            print(report.text())
