"""A submission as a person would read it: its prose, code, saved outputs and images."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from autograder.files.archives import Files
from autograder.files.notebooks import decode_notebook, is_markdown, looks_like_notebook, markdown_cells, unix_lines
from autograder.files.pictures import MEDIA_TYPES, SUFFIXES, Pictures
from autograder.model.writing import Block, Document, Writing
from autograder.source.choosing import without_handout

MAX_DOCUMENTS = 30
MAX_TEXT = 2 * 2**20
MAX_OUTPUT = 50_000

DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex", ".heic", ".tif", ".tiff")
"""A marker downloads these."""

_ATTACHMENTS = (*DOCUMENTS, *MEDIA_TYPES, ".html", ".ipynb")
_GIVEN = ("handout.md", "handout.html", "requirements.txt", "conftest.py")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_PROSE = re.compile(
    r"""(?P<comments>^\#.*+(?:\n(?:[ \t]*+\n)*+\#.*+)*+)
    | (?:^|\bmo\.md\(\s*+)[rRf]{0,2}(?P<quote>"{3}|'{3})(?P<string>(?s:.*?))(?:(?P=quote)(?:\s*+\))?|\Z)""",
    re.VERBOSE | re.MULTILINE,
)
_NEXT_CELL = re.compile(r"^# (?:%%.*|In\[.*|\+(?: \[.*)?|-)$", re.MULTILINE)


class AnswerPlace(NamedTuple):
    cells: list[int]
    elsewhere: list[int]


AnswerCells = dict[str, dict[str, AnswerPlace]]
"""By notebook and question."""


def read_documents(files: Files, graded: str = "", answers: AnswerCells | None = None) -> tuple[list[Document], Files]:
    """The graded file first, and the images and attachments that they name."""
    files = without_handout(files)
    pictures = Pictures(files)
    answers = answers or {}
    paths = [path for path in files if path in answers or _is_own(files, path)]
    paths.sort(key=lambda path: (path not in answers, _rank(graded, path)))
    documents: list[Document] = []
    for path in paths:
        if len(documents) < MAX_DOCUMENTS and (document := _read(path, files[path], pictures, answers.get(path, {}))):
            documents.append(document)
    read = {document.name for document in documents}
    others = [path for path in paths if path not in read and path not in pictures.shown and files[path]]
    for path in [path for path in others if path.lower().endswith(_ATTACHMENTS)][:MAX_DOCUMENTS]:
        if files[path] not in pictures.stored.values():
            documents.append(
                Document(path, "attachment", stored=pictures.store(files[path], PurePosixPath(path).suffix))
            )
    return documents, pictures.stored


def script_blocks(source: str) -> Iterator[Block]:
    """Comments and strings that stand alone are prose. That is also how each tool exports Markdown cells."""
    position = 0
    for found in _PROSE.finditer(source):
        yield from _block("code", source[position : found.start()])
        position = found.end()
        if found["comments"]:
            for cell in _NEXT_CELL.split(found["comments"]):
                yield from _block("markdown", re.sub(r"(?m)^# ?", "", cell))
        else:
            yield from _block("markdown", textwrap.dedent(found["string"]))
    yield from _block("code", source[position:])


def _is_own(files: Files, path: str) -> bool:
    file = PurePosixPath(path)
    is_guide = file.name == "README.md" and b"python -m autograder" in files[path]
    return not (is_guide or file.name in _GIVEN or {"data", "tests"} & set(file.parts[-3:-1]))


def _rank(graded: str, path: str) -> tuple[object, ...]:
    return path != graded and not path.endswith(f"/{graded}"), not path.endswith(".ipynb"), path.endswith(".py"), path


def _read(path: str, content: bytes, pictures: Pictures, places: dict[str, AnswerPlace]) -> Document | None:
    suffix = PurePosixPath(path).suffix.lower()
    if looks_like_notebook(content):
        try:
            cells = decode_notebook(content).cells
        except ValueError:
            return None  # it is offered as an attachment
        each = [list(_cell_blocks(cell, path, pictures)) for cell in cells]

        def joined(numbers: Iterable[int]) -> list[Block]:
            return [block for number in numbers for block in each[number]]

        answers = {id: Writing(joined(at.cells), elsewhere=joined(at.elsewhere)) for id, at in places.items()}
        return Document(path, "notebook", joined(range(len(each))), answers=answers)
    is_page = suffix == ".html" and len(content) < MAX_OUTPUT  # typed into the LMS, and no export
    if not (is_page or is_markdown(path) or suffix in (".py", ".txt")) or len(content) > MAX_TEXT:
        return None
    text = unix_lines(content.decode("utf-8-sig", "replace"))
    if is_script := suffix == ".py" or ".py." in path:
        blocks = list(script_blocks(text))
    else:
        blocks = [Block("code" if kind == "code" else "markdown", source) for kind, source in markdown_cells(text)]
    blocks = [Block(b.kind, pictures.resolve(b.text, path)) if b.kind == "markdown" else b for b in blocks]
    return Document(path, "script" if is_script else "notebook", blocks)


def _cell_blocks(cell: Any, path: str, pictures: Pictures) -> Iterator[Block]:
    source = unix_lines(_joined(cell.source) or str(cell.code or ""))
    if cell.cell_type == "code":
        yield from _block("code", source)
        for output in cell.outputs if isinstance(cell.outputs, list) else ():
            yield from _output(_mapping(output), path, pictures)
        return

    def attached(name: str) -> str:
        attachments = _mapping(cell.attachments)
        return _image(_mapping(attachments.get(name) or attachments.get(unquote(name))), pictures)

    if source.strip():
        is_locked = _mapping(cell.metadata).get("editable") is False
        yield Block("markdown", pictures.resolve(source, path, attached).strip("\n"), is_locked=is_locked)


def _output(output: dict[str, Any], path: str, pictures: Pictures) -> Iterator[Block]:
    """In the richest form that needs no script."""
    data = _mapping(output.get("data"))
    html, markdown = _joined(data.get("text/html")), _joined(data.get("text/markdown") or data.get("text/latex"))
    text = _joined(output.get("text") or data.get("text/plain"))
    if address := _image(data, pictures):
        yield Block("markdown", f"![]({address})", is_output=True)
    elif markdown:
        yield Block("markdown", pictures.resolve(markdown, path), is_output=True)
    elif ("<table" in html or "<script" not in html) and 0 < len(html := pictures.resolve(html, path)) < MAX_OUTPUT:
        yield Block("html", html, is_output=True)
    elif "ename" in output:
        yield Block("text", f"{output['ename']}: {output.get('evalue')}"[:MAX_OUTPUT], is_output=True)
    elif text.strip() or data:
        text = _COLOURS.sub("", text[:MAX_OUTPUT]) + ("\n[The rest is cut.]" if len(text) > MAX_OUTPUT else "")
        yield Block("text", text.rstrip() or "[An interactive output, which only Jupyter can show.]", is_output=True)


def _image(data: dict[str, Any], pictures: Pictures) -> str:
    return next((pictures.decoded(media, _joined(data[media])) for media in SUFFIXES if media in data), "")


def _block(kind: Any, text: str) -> list[Block]:
    return [Block(kind, text.strip("\n").rstrip())] if text.strip() else []


def _joined(value: Any) -> str:
    """A notebook's text is a string or a list of lines."""
    return value if isinstance(value, str) else "".join(map(str, value)) if isinstance(value, list) else ""


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
