"""The written answers in what `submit` packs."""

import base64
import contextlib
import re
import textwrap
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.files.archives import MAX_FILE_BYTES, Files
from autograder.files.course import BLANK_NOTEBOOK
from autograder.files.notebooks import Cell, write_cells
from autograder.files.pictures import MEDIA_TYPES, addresses, linked_path
from autograder.model.errors import listing
from autograder.model.writing import PICTURE, Block, Writing
from autograder.source.answers import AnswerFinder
from autograder.source.choosing import without_given
from autograder.source.documents import DOCUMENTS, read_documents
from autograder.student.workspace import Workspace

ANSWERS = "written-answers.ipynb"


class WrittenWork:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder, self.slug = folder, workspace.marker.recording.slug
        self.assignment = workspace.marker.assignment
        # Staff may check a file against the course itself.
        in_course = workspace.marker.folder.parent.parent / "student_templates" / self.slug / f"{self.slug}.ipynb"
        path = next((path for path in (workspace.folder / BLANK_NOTEBOOK, in_course) if path.exists()), None)
        blank = {"blank.ipynb": path.read_bytes()} if path else {}
        template = [block for document in read_documents(blank)[0] for block in document.blocks]
        self.finder = AnswerFinder(workspace.marker.settings.written, template, workspace.marker.recording.names)

    def completed(self, files: Files) -> Files:
        """With what they link to, and with any answer that only the script or the notebook beside them has."""
        files = files | self._linked(files)
        packed, cells = self.answers(files), []
        for path in (self.folder / f"{self.slug}.ipynb", self.folder / f"{self.slug}.py"):
            if not (packed and path.is_file()):
                continue
            other = {path.name: path.read_bytes()}
            linked = self._linked(other)
            files |= {name: content for name, content in linked.items() if name.lower().endswith(DOCUMENTS)}
            documents, pictures = read_documents(other | linked)
            for id, writing in self.finder.find(documents).items():
                if writing.blocks and writing.blocks != packed[id].blocks:
                    cells += [Cell("markdown", f"**Answer ({id}):**"), *(_cell(b, pictures) for b in writing.blocks)]
        return files | ({ANSWERS: write_cells(cells)} if cells else {})

    def answers(self, files: Files) -> dict[str, Writing]:
        return self.finder.find(read_documents(files)[0]) if self.finder.ids else {}

    def unpacked(self, files: Files) -> list[str]:
        """Documents beside the work that an empty answer may be in."""
        return [path.name for path in self._documents() if path.name not in files]

    def _documents(self) -> list[Path]:
        paths = sorted(path for path in self.folder.iterdir() if path.suffix.lower() in DOCUMENTS and path.is_file())
        if not self.assignment.given_files:
            return paths
        return [path for path in paths if without_given({path.name: path.read_bytes()}, self.assignment)]

    def _linked(self, files: Files) -> Files:
        """One from outside the folder is packed under its name alone, by which the grader finds it."""
        texts = [
            block.text for document in read_documents(files)[0] for block in document.blocks if block.kind != "code"
        ]
        names = {linked_path(address, (*MEDIA_TYPES, *DOCUMENTS)) for text in texts for address in addresses(text)}
        names.update(path.name for path in self._documents() if any(path.name in text for text in texts))
        linked = {}
        for name in names - {""}:
            with contextlib.suppress(OSError, ValueError):  # `answer_warning` then names it
                if (path := self.folder / name).is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                    is_inside = not re.match(r"/|\.|\w:", name) and "/." not in name
                    linked[name if is_inside else path.name] = path.read_bytes()
        return without_given(linked, self.assignment)


def answer_warning(id: str, writing: Writing, packed: Files, unpacked: list[str]) -> str:
    if not writing.blocks:
        if unpacked:
            return f"Your written answer `{id}` is empty. If it is in {unpacked[0]}, name that file in the answer."
        moving = "" if writing.is_blank else f" If you wrote it elsewhere, move it under `Answer ({id})`."
        return f"Your written answer `{id}` is empty.{moving}"
    names = {PurePosixPath(name).name for name in packed}
    lacking = []
    for address in (a for block in writing.blocks if block.kind != "code" for a in addresses(block.text)):
        path = PurePosixPath(unquote(address))
        is_file = address.startswith("attachment:") or path.suffix.lower() in (*MEDIA_TYPES, *DOCUMENTS)
        if is_file and not address.startswith(PICTURE) and path.name not in names:
            lacking.append(address[:100])
    fix = "Save each beside your work, and link to that file."
    return f"Your answer `{id}` shows {listing(lacking)}, which the marker will not see. {fix}" if lacking else ""


def _cell(block: Block, pictures: Files) -> Cell:
    """As Markdown, so that no code in it is taken for the work."""

    def embedded(found: re.Match[str]) -> str:
        content = base64.b64encode(pictures.get(found[1], b"")).decode()
        return f"data:{MEDIA_TYPES.get(PurePosixPath(found[1]).suffix)};base64,{content}"

    if block.kind in ("code", "text"):
        return Cell("markdown", textwrap.indent(block.text, "    "))
    return Cell("markdown", re.sub(rf"{PICTURE}([0-9a-f]+\.\w+)", embedded, block.text))
