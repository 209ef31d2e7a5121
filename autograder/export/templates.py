"""The handout, script and notebook that students get, generated from the reference and handout.md."""

import json
import re

from autograder.export.removal import MARK, names_used_by, without_code, without_written
from autograder.export.solved import pieces_of
from autograder.files.archives import Files
from autograder.files.course import CHECKS, Master
from autograder.files.notebooks import Cell, write_cells
from autograder.files.packages import import_names
from autograder.marking.recording import Recording
from autograder.model.assignment import Settings
from autograder.model.errors import UserError, suggest
from autograder.model.results import listed, number
from autograder.source.answers import answer_cell, answer_comment
from autograder.source.starter import Starter

_OPTIONAL = "*`{0}` is not graded. Write it if you want to use it in the rest of the assignment.*"
_STILL_CALLED = "*`{0}` has no points of its own, but write it: the tests of {1} call it.*"
_RELOAD = "\n\n# So that this notebook follows your edits of {0}.\n%load_ext autoreload\n%autoreload 2"

# The loader reads a magic as `pass`. With `os.chdir` or `sys.path` it would have to run this cell too.
_SET_UP = """\
# Run this cell first. In Colab, it asks you for {slug}-student.zip.
import os

if os.getenv("COLAB_RELEASE_TAG") and not os.path.isdir("{checks}"):
    if not os.path.isdir("{slug}"):
        import google.colab.files

        google.colab.files.upload()
        !unzip -qn "{slug}-student*.zip"
    %cd {slug}
    %pip install -q -r requirements.txt

from autograder import check, submit  # not found? Keep this notebook in the folder that the zip unpacks to."""
_RULES = """\
- **Libraries.** You may use the standard library, NumPy, pandas, `scipy.linalg`, `scipy.special`, `scipy.sparse`,
  `scipy.spatial.distance` and the distributions of `scipy.stats`.
{extra}  Calling the rest of {ruled_out} or another library that does the job for you forfeits the question
  that was running. Importing it, or using it in your own experiments, is free.
- **Limits.** A test of correctness is stopped after {seconds:g} seconds of CPU time."""
_FOLLOW_THROUGH = """\
- **One mistake costs once.** If a function fails only because another graded function that it calls is wrong or
  missing, it keeps its points in grading. `check` cannot know that, and says which failure to fix first."""
_HALF = """\
- **Time, memory and stability.** Such a question pays if its own answers are right and its function earns at least
  half of its points."""
_HAND_IN = """\
## Handing in

Save this notebook, then run the next cell. It checks the saved file from a clean start, as the grader will, and \
packs `{slug}-submission.zip` for you to hand in."""


class Templates:
    def __init__(self, master: Master, recording: Recording) -> None:
        self.master, self.recording = master, recording
        self.path = master.folder / "handout.md"
        self.text = master.read(self.path).replace("<!-- rules -->", rules(master.settings))
        self.text = self.text.replace("<!-- marking -->", marking(master.settings, recording))
        self.starter = Starter(master.sources, [*recording.names, *self._remove_questions()], recording.files)
        self.preamble, self.stubs = self.starter.preamble, self.starter.of
        # Whatever the handout does not place goes at its end.
        placed = {(mark["kind"], mark["id"]) for mark in MARK.finditer(self.text)}
        for kind, known in (("code", self.stubs), ("written", master.settings.written)):
            for id in sorted(id for marked, id in placed if marked == kind and id not in known):
                written = master.read(self.path)
                start = next(m.start() for m in MARK.finditer(written) if (m["kind"], m["id"]) == (kind, id))
                line = written.count("\n", 0, start) + 1
                raise UserError(f"{self.path}, line {line} places the unknown {kind} '{id}'; {suggest(id, known)}")
            self.text += "".join(f"\n<!-- {kind}: {id} -->\n" for id in known if (kind, id) not in placed)

    def _remove_questions(self) -> list[str]:
        """Gives the stubs that stay though they are not graded, since something else needs them."""
        settings, recording, sources = self.master.settings, self.recording, self.master.sources.values()
        if not settings.remove:
            return []
        for id in settings.remove:
            self.text = without_written(self.text, id)
        placed = [mark["id"] for mark in MARK.finditer(self.text) if mark["kind"] == "code"]
        leaving = [id for id in Starter(self.master.sources, placed, recording.files).of if id not in recording.names]
        for id in (id for id in settings.remove if id in recording.names):
            users = listed([question.id for question in recording.questions if id in question.names])
            self._remark(id, _STILL_CALLED.format(id, users))
        needed, optional = names_used_by(sources, recording.names), []
        for id in reversed(leaving):
            if id not in needed and (shorter := without_code(self.text, id, {*leaving} - needed)) is not None:
                self.text = shorter
            else:
                optional.append(id)
                needed |= names_used_by(sources, [id])
                self._remark(id, _OPTIONAL.format(id))
        return optional

    def _remark(self, id: str, remark: str) -> None:
        self.text = re.sub(rf"(?m)^<!-- *code:? *{id} *-->$", rf"{remark}\n\n\g<0>", self.text)

    def files(self) -> Files:
        slug = self.master.slug
        return {f"{slug}.py": self.script().encode(), f"{slug}.ipynb": write_cells(self.cells()), **self.modules()}

    def modules(self) -> Files:
        return {name: stubs.script.encode() for name, stubs in self.starter.modules.items()}

    def stale(self) -> Files:
        """The files that the course lacks, or holds in another form."""
        stored = {path.name: path.read_bytes() for path in self.master.templates.glob("*.*") if path.is_file()}
        return {name: content for name, content in self.files().items() if stored.get(name) != content}

    def script(self) -> str:
        settings = self.master.settings
        head = f'"""{settings.title}\n\nRead handout.md, and check your work with: python -m autograder check\n"""'
        return "\n\n".join([head, self.starter.script, *map(answer_comment, settings.written)]).rstrip() + "\n"

    def handout(self) -> str:
        def replacement(mark: re.Match[str]) -> str:
            if mark["kind"] == "points":
                return self._points()
            if mark["kind"] == "written":
                return f"*Write your answer under `Answer ({mark['id']})` in your notebook or script.*"
            return f"```python\n{mark['code']}\n```" if mark["code"] else self._quoted(mark["id"])

        return MARK.sub(replacement, self.text)

    def _quoted(self, name: str) -> str:
        home = f"In `{self.starter.homes[name]}`:\n\n" if name in self.starter.homes else ""
        return f"{home}```python\n{self.stubs[name]}\n```"

    def cells(self) -> list[Cell]:
        slug = self.master.slug
        modules = " and ".join(self.starter.modules)
        set_up = _SET_UP.format(slug=slug, checks=CHECKS) + (_RELOAD.format(modules) if modules else "")
        cells = [Cell("code", set_up), Cell("code", self.preamble)]
        checks = self._checks()
        position = 0
        for mark in MARK.finditer(self.text):
            cells.append(Cell("markdown", self.text[position : mark.start()].strip()))
            position = mark.end()
            if mark["kind"] == "points":
                cells.append(Cell("markdown", self._points()))
            elif mark["kind"] == "written":
                cells.append(Cell("markdown", answer_cell(mark["id"])))
            else:
                if mark["id"] in self.starter.homes:
                    cells.append(Cell("markdown", self._quoted(mark["id"])))
                else:
                    cells.append(Cell("code", mark["code"] or self.stubs[mark["id"]]))
                if questions := checks.get(mark["id"]):
                    cells.append(Cell("code", f"check({', '.join(map(json.dumps, questions))})"))
        cells.append(Cell("markdown", self.text[position:].strip()))
        cells += [Cell("markdown", _HAND_IN.format(slug=slug)), Cell("code", "submit()")]
        return [cell for cell in cells if cell.source]

    def solved_cells(self, source: str) -> list[Cell]:
        """The notebook as a student who wrote `source` would hand it in."""
        pieces, blank = pieces_of(source, self.starter.main.of), self.cells()
        filled = {stub: pieces.get(name, stub) for name, stub in self.starter.main.of.items()}
        cells = [Cell(kind, filled.get(text, text)) for kind, text in blank]
        # The helpers come before the first stub, or else right after the set-up.
        cells.insert(next((n for n, cell in enumerate(blank) if cell.source in filled), 1), Cell("code", pieces[""]))
        return cells

    def _checks(self) -> dict[str, list[str]]:
        """The questions to check below each stub: those for which it is the last that they call or need."""
        order = [mark["id"] for mark in MARK.finditer(self.text) if mark["kind"] == "code"]
        last: dict[str, str] = {}
        for question in self.recording.questions:
            names = {question.id, last.get(question.needs, ""), *question.names}.intersection(order)
            last[question.id] = max(names or order[-1:], key=order.index, default="")
        return {name: [id for id in last if last[id] == name] for name in order}

    def _points(self) -> str:
        written = self.master.settings.written
        rows = [(f"`{question.id}`", question.points) for question in self.recording.questions]
        rows.append(("**Autograded**", sum(points for _, points in rows)))
        rows += [(f"`{id}` (written, marked by a person)", points) for id, points in written.items()]
        table = "\n".join(["| Question | Points |", "|---|---:|", *(f"| {n} | {number(p)} |" for n, p in rows)])
        words = set(re.findall(r"\w+", self.text))  # a bound is stated in its function's section
        named = [id for id in self.recording.removed if id in words or id.rpartition("_")[0] in self.stubs]
        return table + (f"\n\nNot graded, whatever the text below says: {listed(named)}." if named else "")


def rules(settings: Settings) -> str:
    """Worded from the settings, so that they cannot go stale."""
    allowed = list(dict.fromkeys([*settings.allow, *import_names(settings.requires)]))
    extra = [f"You may also call {listed(allowed)}."] if allowed else []
    for question, names in settings.allow_in.items():
        if question not in settings.remove:
            extra.append(f"**Only while `{question}` runs**, it and its helpers may call {listed(names)}.")
    ruled_out = "SciPy" if "sklearn" in allowed else "SciPy, scikit-learn"
    lines = "".join(f"  {line}\n" for line in extra)
    return _RULES.format(extra=lines, ruled_out=ruled_out, seconds=settings.limits.seconds)


def marking(settings: Settings, recording: Recording) -> str:
    """How one question's points bear on another's."""
    has_needs = any(question.needs for question in recording.questions)
    is_carried = settings.follow_through and len({*recording.names} - {*recording.variables}) > 1
    return "\n".join([_HALF] * has_needs + [_FOLLOW_THROUGH] * is_carried)
