"""A student's commands in a terminal."""

import contextlib
import gc
import importlib
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.model.errors import UserError
from autograder.preflight import not_installed, quoted
from autograder.sandbox.host import Sandbox

if TYPE_CHECKING:
    from autograder.reports.check import Check
    from autograder.student.workspace import Workspace


def student_sandbox() -> Sandbox:
    """Confined where that is free. Code on its author's own machine needs no spare user."""
    return Sandbox(method="landlock")


def check(options: Namespace) -> bool:
    """Whether every public test passed."""
    file = options.file
    with _workspace(file, options.course) as workspace:
        if options.watch:
            return _watch(workspace, file, options.question, options.json)
        work = workspace.work(file)
        if not options.json:  # while this process waits for its workers
            threading.Thread(target=importlib.import_module, args=["rich.console"], daemon=True).start()
        with _busy():
            report = workspace.check(work, options.question)
    _show(report, file, options.json)
    if options.pdb and not report.result.passed:
        from autograder.student.debugger import debug_failure

        debug_failure(workspace, work, report, workspace.folder_of(file))
    return report.result.passed


def submit(options: Namespace) -> None:
    with _workspace(options.file, options.course) as workspace:
        from autograder.student.packing import pack

        with _busy():
            report = pack(workspace, options.file)
    _show(report, options.file, as_json=False)


@contextlib.contextmanager
def _workspace(file: Path | None, course: Path | None) -> Iterator["Workspace"]:
    with student_sandbox() as sandbox:
        # Imported late, so that the warm process starts meanwhile. Imports leave no garbage worth looking for.
        gc.disable()
        from autograder.student.workspace import Workspace

        workspace = Workspace.find(sandbox, file, course)
        gc.freeze()
        gc.enable()
        yield workspace


@contextlib.contextmanager
def _busy() -> Iterator[None]:
    """An endless loop takes seconds to stop, and a silent terminal would look stuck."""
    if not sys.stderr.isatty():
        yield
        return
    print("Checking...", end="\r", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print(" " * len("Checking..."), end="\r", file=sys.stderr, flush=True)


def _show(report: "Check", file: Path | None, as_json: bool) -> None:
    if as_json:
        print(report.json(), flush=True)
        return
    from rich.console import Console

    from autograder.reports.terminal import print_check

    if report.focus and report.snippet:
        named = f" {quoted(file)}" if file else ""
        report = replace(report, debug_command=f"python -m autograder check{named} -q {report.focus[0].id} --pdb")
    print_check(Console(), report)


def _watch(workspace: "Workspace", file: Path | None, questions: list[str], as_json: bool) -> bool:
    """Checks until Ctrl-C, and gives the last verdict."""
    from rich.console import Console

    from autograder.reports.terminal import plain

    workspace.marker.questions(questions)  # refuses a wrong name at once
    console, passed = Console(stderr=as_json), False
    with contextlib.suppress(KeyboardInterrupt):
        for _ in _saves(workspace.folder_of(file)):
            try:
                with _busy():
                    report = workspace.check(workspace.work(file), questions)
                passed = report.result.passed
                console.clear()
                _show(report, file, as_json)
            except (UserError, FileNotFoundError) as error:  # some editors save by deleting and renaming
                console.print(plain(str(error), "yellow"))
            console.print(plain("\nSave to check again. Ctrl-C stops.", "dim"))
    return passed


def _saves(folder: Path) -> Iterator[None]:
    """Yields as soon as the folder is being watched, and then after each save."""
    try:
        import watchfiles
    except ImportError:
        raise UserError(not_installed("watchfiles")) from None

    is_code = watchfiles.PythonFilter(extra_extensions=[".ipynb"])
    changes = watchfiles.watch(
        folder, watch_filter=is_code, step=20, rust_timeout=100, yield_on_timeout=True, ignore_permission_denied=True
    )
    next(changes)
    yield
    yield from (None for changed in changes if changed)
