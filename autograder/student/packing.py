"""Packs a student's work, and checks the very bytes that they will hand in."""

import ast
import contextlib
import json
import time
from pathlib import Path

from msgspec.structs import replace

from autograder.files.archives import read_path, write_files, write_zip
from autograder.files.notebooks import Cell, is_markdown, write_cells
from autograder.files.text import sendable
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.reports.check import Check
from autograder.source import syntax
from autograder.source.answers import excerpt
from autograder.student.workspace import Workspace
from autograder.student.written import WrittenWork, answer_warning

_KERNEL_VERDICTS = ".notebook-checks.json"
_FRESH_SECONDS = 20


def pack(workspace: Workspace, file: Path | None, live: Submission | None = None) -> Check:
    """`live` is what a notebook's kernel holds, if this runs in one."""
    if file and (not file.exists() or file.suffix.lower() == ".zip"):
        raise UserError(f"{file} is not a script or a notebook here; give your .py or .ipynb file, or no file at all.")
    work, *others = drafts = workspace.drafts(file)
    warnings = []
    if others:
        work = max(drafts, key=lambda draft: workspace.check(draft).result.score)
        rest = ", ".join(draft.name for draft in drafts if draft is not work)
        warnings.append(
            f"Only {work.name} was packed, since no file passes more tests. Your work in {rest} was not; "
            "to hand that in instead, give its name after `submit`."
        )
    if work.unreadable:
        raise UserError(f"{work.unreadable} Nothing was packed; save your work again, or give another file's name.")

    folder, slug = workspace.folder_of(file), workspace.marker.recording.slug
    saved = file if file and file.is_file() else next(p for p in folder.iterdir() if sendable(p.name) == work.name)
    name = slug + (".ipynb" if work.is_notebook else ".md" if is_markdown(work.name) else ".py")
    modules = workspace.marker.recording.modules
    files = work.files | {work.name if name in work.files or work.name in modules else name: saved.read_bytes()}
    written = WrittenWork(workspace, folder)
    files = written.completed(files)
    if modules and not any(name.endswith(".ipynb") for name in files):  # otter refuses several scripts without one
        files["modules.ipynb"] = write_cells([Cell("code", "")])
    path = folder / f"{slug}-submission.zip"
    write_files(folder, {path.name: write_zip(files)})

    packed = workspace.marker.read(lambda: read_path(path))
    report = workspace.check(replace(packed, review=work.review))
    warnings += _kernel_warnings(workspace, report.result, packed, live)
    answers = written.answers(files)
    unpacked = written.unpacked(files) if answers else []
    warnings += filter(None, (answer_warning(id, writing, files, unpacked) for id, writing in answers.items()))
    warnings += _staleness(workspace, saved, is_live=bool(live)) if answers and work.is_notebook else []
    shown = {
        id: f"({len(writing.text.split())} words) {excerpt(writing, 20)}"
        for id, writing in answers.items()
        if writing.blocks
    }
    report = replace(report, result=replace(report.result, file=work.name), warnings=report.warnings + warnings)
    return replace(report, packed=str(path), contents=sorted(files), answers=shown)


def _staleness(workspace: Workspace, saved: Path, is_live: bool) -> list[str]:
    """No kernel can see what was typed in a Markdown cell. It can tell that the notebook was in use after its save."""
    verdicts = workspace.folder / _KERNEL_VERDICTS
    used = time.time() if is_live else verdicts.stat().st_mtime if verdicts.exists() else 0
    if used - saved.stat().st_mtime < _FRESH_SECONDS:
        return []
    when = time.strftime("%H:%M:%S on %d %B", time.localtime(saved.stat().st_mtime))
    return [f"{saved.name} was last saved at {when}. If you have typed any text since, save and submit again."]


def remember_kernel(workspace: Workspace, result: Result) -> None:
    """Keeps a notebook's verdicts for `submit`, which may run in a terminal."""
    verdicts = _kernel_verdicts(workspace) | {question.id: question.passed for question in result.questions}
    with contextlib.suppress(OSError):
        write_files(workspace.folder, {_KERNEL_VERDICTS: json.dumps(verdicts).encode()})


def _kernel_verdicts(workspace: Workspace) -> dict[str, bool]:
    try:
        return dict(json.loads((workspace.folder / _KERNEL_VERDICTS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _kernel_warnings(workspace: Workspace, result: Result, saved: Submission, live: Submission | None) -> list[str]:
    verdicts = _kernel_verdicts(workspace)
    warnings = []
    if lost := [question.id for question in result.questions if verdicts.get(question.id) and not question.passed]:
        warnings.append(
            f"Passed in your notebook's kernel, but not from the saved file, which is what gets graded: "
            f"{', '.join(lost)}. Save, restart the kernel, run all cells and submit again."
        )
    ran, written = _definitions(live) if live else {}, _definitions(saved)
    if changed := [name for name in ran if name in written and ran[name] != written[name] and name not in lost]:
        names = ", ".join(changed)
        warnings.append(f"The saved file's {names} is not what the kernel last ran. Save, and submit again.")
    return warnings


def _definitions(work: Submission) -> dict[str, str]:
    nodes = (node for source in work.code.values() for node in syntax.parse(source))
    return {node.name: ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
