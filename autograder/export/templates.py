"""The handout, script and notebook that students get, generated from the reference and handout.md."""

import ast
import json
import re

from autograder.files.archives import Files
from autograder.files.course import CHECKS, Master
from autograder.files.notebooks import Cell, write_cells
from autograder.marking.recording import Recording
from autograder.model.assignment import Settings
from autograder.model.errors import UserError, suggest
from autograder.model.results import number
from autograder.source import syntax
from autograder.source.answers import answer_cell, answer_comment
from autograder.source.stubs import Stubs

_MARK = re.compile(
    r"^<!-- *(?P<kind>points|code|written):? *(?P<id>\w*) *-->$|^```python experiment\n(?P<code>.*?)\n```$",
    re.MULTILINE | re.DOTALL,
)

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
{extra}  Calling the rest of SciPy, scikit-learn or another library that does the job for you forfeits the question
  that was running. Importing it, or using it in your own experiments, is free.
- **Limits.** A test of correctness is stopped after {seconds:g} seconds of CPU time."""
_HAND_IN = """\
## Handing in

Save this notebook, then run the next cell. It checks the saved file from a clean start, as the grader will, and \
packs `{slug}-submission.zip` for you to hand in."""


class Templates:
    def __init__(self, master: Master, recording: Recording) -> None:
        self.master, self.recording = master, recording
        self.path = master.folder / "handout.md"
        self.text = master.read(self.path).replace("<!-- rules -->", rules(master.settings))
        stubs = Stubs(master.solution, recording.names)
        self.preamble, self.stubs = stubs.preamble, stubs.of
        # Whatever the handout does not place goes at its end.
        placed = {(mark["kind"], mark["id"]) for mark in _MARK.finditer(self.text)}
        for kind, known in (("code", self.stubs), ("written", master.settings.written)):
            for id in sorted(id for marked, id in placed if marked == kind and id not in known):
                raise UserError(f"{self.path} places the unknown {kind} '{id}'; {suggest(id, known)}")
            self.text += "".join(f"\n<!-- {kind}: {id} -->\n" for id in known if (kind, id) not in placed)

    def files(self) -> Files:
        slug = self.master.slug
        return {f"{slug}.py": self.script().encode(), f"{slug}.ipynb": write_cells(self.cells())}

    def stale(self) -> Files:
        """The files that the course lacks, or holds in another form."""
        stored = {path.name: path.read_bytes() for path in self.master.templates.glob(f"{self.master.slug}.*")}
        return {name: content for name, content in self.files().items() if stored.get(name) != content}

    def script(self) -> str:
        settings = self.master.settings
        head = f'"""{settings.title}\n\nRead handout.md, and check your work with: python -m autograder check\n"""'
        return "\n\n".join([head, self.recording.template, *map(answer_comment, settings.written)]).rstrip() + "\n"

    def handout(self) -> str:
        def replacement(mark: re.Match[str]) -> str:
            if mark["kind"] == "points":
                return self._points()
            if mark["kind"] == "written":
                return f"*Write your answer under `Answer ({mark['id']})` in your notebook or script.*"
            return f"```python\n{mark['code'] or self.stubs[mark['id']]}\n```"

        return _MARK.sub(replacement, self.text)

    def cells(self) -> list[Cell]:
        slug = self.master.slug
        cells = [Cell("code", _SET_UP.format(slug=slug, checks=CHECKS)), Cell("code", self.preamble)]
        checks = self._checks()
        position = 0
        for mark in _MARK.finditer(self.text):
            cells.append(Cell("markdown", self.text[position : mark.start()].strip()))
            position = mark.end()
            if mark["kind"] == "points":
                cells.append(Cell("markdown", self._points()))
            elif mark["kind"] == "written":
                cells.append(Cell("markdown", answer_cell(mark["id"])))
            else:
                cells.append(Cell("code", mark["code"] or self.stubs[mark["id"]]))
                if questions := checks.get(mark["id"]):
                    cells.append(Cell("code", f"check({', '.join(map(json.dumps, questions))})"))
        cells.append(Cell("markdown", self.text[position:].strip()))
        cells += [Cell("markdown", _HAND_IN.format(slug=slug)), Cell("code", "submit()")]
        return [cell for cell in cells if cell.source]

    def solved_cells(self, source: str) -> list[Cell]:
        """The notebook as a student who wrote `source` would hand it in."""
        lines = source.split("\n")
        pieces: dict[str, list[str]] = {}
        for node in ast.parse(source).body:
            stub = self.stubs.get(getattr(node, "name", ""), "")
            pieces.setdefault(stub, []).append("\n".join(lines[syntax.first_line(node) - 1 : node.end_lineno]))
        cells = [Cell(kind, pieces.get(text, [text])[-1]) for kind, text in self.cells()]
        first_stub = next(n for n, cell in enumerate(self.cells()) if cell.source in self.stubs.values())
        cells.insert(first_stub, Cell("code", "\n\n".join(pieces.get("", []))))
        return cells

    def _checks(self) -> dict[str, list[str]]:
        """The questions to check below each stub: those for which it is the last that they call or need."""
        order = [mark["id"] for mark in _MARK.finditer(self.text) if mark["kind"] == "code"]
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
        return "\n".join(["| Question | Points |", "|---|---:|", *(f"| {n} | {number(p)} |" for n, p in rows)])


def rules(settings: Settings) -> str:
    """Worded from the settings, so that they cannot go stale."""
    extra = [f"You may also call {_listed(settings.allow)}."] if settings.allow else []
    for question, names in settings.allow_in.items():
        extra.append(f"**Only while `{question}` runs**, it and its helpers may call {_listed(names)}.")
    return _RULES.format(extra="".join(f"  {line}\n" for line in extra), seconds=settings.limits.seconds)


def _listed(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
