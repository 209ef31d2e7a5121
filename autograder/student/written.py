"""The written answers in what `submit` packs."""

import base64
import contextlib
import re
import textwrap
from pathlib import Path, PurePosixPath

from autograder.files.archives import MAX_FILE_BYTES, Files
from autograder.files.course import BLANK_NOTEBOOK
from autograder.files.notebooks import Cell, write_cells
from autograder.files.pictures import MEDIA_TYPES, addresses, linked_path
from autograder.model.writing import PICTURE, Block, Writing
from autograder.source.answers import AnswerFinder
from autograder.source.documents import read_documents
from autograder.student.workspace import Workspace

ANSWERS = "written-answers.ipynb"

_IMAGE = re.compile(rf"!\[[^\]\n]{{0,200}}\]\({PICTURE}[^)]*\)|<img [^<>]*{PICTURE}[^<>]*>")


class WrittenWork:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder, self.slug = folder, workspace.marker.recording.slug
        # Staff may check a file against the course itself.
        in_course = workspace.marker.folder.parent.parent / "student_templates" / self.slug / f"{self.slug}.ipynb"
        path = next((path for path in (workspace.folder / BLANK_NOTEBOOK, in_course) if path.exists()), None)
        blank = {"blank.ipynb": path.read_bytes()} if path else {}
        template = [block for document in read_documents(blank)[0] for block in document.blocks]
        self.finder = AnswerFinder(workspace.marker.settings.written, template, workspace.marker.recording.names)

    def completed(self, files: Files) -> Files:
        """With the images that they link to, and with any answer that only the script or notebook beside them has."""
        files = files | self._images(files)
        packed, cells = self.answers(files), []
        for path in (self.folder / f"{self.slug}.ipynb", self.folder / f"{self.slug}.py"):
            if not (packed and path.is_file()):
                continue
            other = {path.name: path.read_bytes()}
            documents, pictures = read_documents(other | self._images(other))
            for id, writing in self.finder.find(documents).items():
                if writing.blocks and not writing.is_astray and writing.blocks != packed[id].blocks:
                    cells += [Cell("markdown", f"**Answer ({id}):**"), *(_cell(b, pictures) for b in writing.blocks)]
        return files | ({ANSWERS: write_cells(cells)} if cells else {})

    def answers(self, files: Files) -> dict[str, Writing]:
        return self.finder.find(read_documents(files)[0]) if self.finder.ids else {}

    def _images(self, files: Files) -> Files:
        """One from outside the folder is packed under its name alone, by which the grader finds it."""
        images = {}
        blocks = (block for document in read_documents(files)[0] for block in document.blocks if block.kind != "code")
        for name in {linked_path(address) for block in blocks for address in addresses(block.text)} - {""}:
            with contextlib.suppress(OSError, ValueError):  # `answer_warning` then names it
                if (path := self.folder / name).is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                    is_inside = not re.match(r"/|\.|\w:", name) and "/." not in name
                    images[name if is_inside else path.name] = path.read_bytes()
        return images


def answer_warning(id: str, writing: Writing) -> str:
    if writing.is_blank:
        return f"Your written answer `{id}` is empty."
    if writing.is_astray:
        return f"Your written answer `{id}` is empty. If you wrote it elsewhere, move it under `Answer ({id})`."
    for address in (a for block in writing.blocks if block.kind != "code" for a in addresses(block.text)):
        is_image = address.startswith("attachment:") or PurePosixPath(address).suffix.lower() in MEDIA_TYPES
        if is_image and not address.startswith(PICTURE):
            fix = "Save the image beside your work, and link to that file."
            return f"Your answer `{id}` shows {address[:100]}, which the marker will not see. {fix}"
    return ""


def excerpt(writing: Writing) -> str:
    """How it starts and how it ends, by which a student can tell that it is whole and the latest."""
    text, images = _IMAGE.subn("[image]", writing.text)
    words = text.split()
    shown = " ".join(words if len(words) <= 40 else [*words[:20], "[...]", *words[-20:]])
    count = f"{len(words) - images} words" + (f", {images} image{'s' * (images > 1)}" if images else "")
    return f"({count}) {shown[:600]}"


def _cell(block: Block, pictures: Files) -> Cell:
    """As Markdown, so that no code in it is taken for the work."""

    def embedded(found: re.Match[str]) -> str:
        content = base64.b64encode(pictures.get(found[1], b"")).decode()
        return f"data:{MEDIA_TYPES.get(PurePosixPath(found[1]).suffix)};base64,{content}"

    if block.kind in ("code", "text"):
        return Cell("markdown", textwrap.indent(block.text, "    "))
    return Cell("markdown", re.sub(rf"{PICTURE}([0-9a-f]+\.\w+)", embedded, block.text))
