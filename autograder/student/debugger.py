"""Makes a failing call again in the student's own process, under pdb."""

import linecache
import os
import pdb
import sys
import traceback
from collections.abc import Collection
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from autograder.model.submission import Submission
from autograder.protocol import messages
from autograder.reports.check import Check
from autograder.source.choosing import joined
from autograder.source.program import Program
from autograder.student.rehearsal import rehearse
from autograder.student.workspace import Workspace
from autograder.worker import randomness
from autograder.worker.loader import compile_program, run_statements
from autograder.worker.objects import Objects


class _Debugger(pdb.Pdb):
    """Steps over everything but the student's own code."""

    def __init__(self, files: Collection[str]) -> None:
        super().__init__()
        self.files = set(map(self.canonic, files))

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        """Stops at a function's first line, not before it."""

    def stop_here(self, frame: FrameType) -> bool:
        return self.canonic(frame.f_code.co_filename) in self.files and super().stop_here(frame)


def debug_failure(workspace: Workspace, work: Submission, report: Check, folder: Path) -> None:
    replay = report.focus and workspace.replay(report.focus[1])
    if not replay:
        print("\nThere is no single failing call to step through.")
        return
    marker = workspace.marker
    work, case = joined(work, marker.assignment), replay.case
    names = {*(answer.call.name for answer in case.answers if answer.call.is_global), *case.asides}
    os.chdir(folder)
    sys.path.insert(0, os.getcwd())
    debugger = _Debugger([*work.code, *work.files])
    print("\nIn the debugger: n runs a line, s steps in, p x prints x, l lists the code, c runs on, q quits.")
    randomness.replace_entropy()
    randomness.seed(0)  # as in the check

    def step_through(objects: Objects, request: messages.Perform, target: Any) -> None:
        try:
            debugger.runcall(objects.perform, request, target)
        except Exception as error:
            print(*traceback.format_exception_only(error), end="")
            _inspect(debugger, error)

    if names <= {*marker.recording.variables}:  # what went wrong lies in the statements that compute them
        debugger.runcall(_load, work, names)
        return
    try:
        rehearse(marker, case, replay.shown.stop, _load(work, names), step_through)
    except LookupError as error:
        print(error)


def _load(work: Submission, names: set[str]) -> dict[str, Any]:
    """Runs what the grader would, but as plain Python, so that the debugger shows nothing of the engine."""
    for file, source in work.code.items():
        for name in (file, os.path.normcase(os.path.abspath(file))):
            linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    program = Program(work.code, names)
    statements, _ = compile_program(program, program.dependencies.needed_for(names), is_plain=True)
    module = sys.modules["submission"] = ModuleType("submission")
    run_statements(statements, vars(module))  # the check has just listed those that fail
    return vars(module)


def _inspect(debugger: _Debugger, error: Exception) -> None:
    """Opens the debugger on the last of the student's lines in the error's traceback."""
    link, last = error.__traceback__, None
    while link:
        if debugger.canonic(link.tb_frame.f_code.co_filename) in debugger.files:
            last = link
        link = link.tb_next
    if last:
        print("You are at the line that raised it.")
        last.tb_next = None
        pdb.post_mortem(last)
