"""Notebooks, as JSON or as Markdown. Reading asks only for cells, since Colab's files do not pass strict validation."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

_FENCE = re.compile(r"^(?P<fence>`{3,}+|~{3,}+)(?P<info>.*)\n(?P<body>(?s:.*?))(?:^(?P=fence).*|\Z)", re.MULTILINE)
_CELL = re.compile(r" *\{(?:code-cell|python)\b")
_PYTHON = re.compile(r" *(?:\{\.)?(?:i?python3?|py)\b", re.IGNORECASE)
_OPTIONS = re.compile(r"---\n(?s:.*?)\n---\n|(?::[\w-]+:.*\n)*")
_BREAK = re.compile(r"\A---\n(?s:.*?)\n---\n|\n\n\n|^\+\+\+.*|^<!-- #(?:end)?region.*", re.MULTILINE)


class Cell(NamedTuple):
    kind: str
    source: str


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] | None = None
    code: Any = None
    """The source, in version 1."""
    metadata: Any = None
    outputs: Any = None
    attachments: Any = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: Any = None


def read_cells(content: bytes) -> list[Cell]:
    """Raises ValueError if this is not a notebook."""
    cells = decode_notebook(content).cells
    return [Cell(cell.cell_type, unix_lines("".join(cell.source or str(cell.code or "")))) for cell in cells]


def looks_like_notebook(content: bytes) -> bool:
    """Tells a notebook, even a torn one, from other JSON without parsing it."""
    return starts_as_json(content) and b'"cell_type"' in content


def starts_as_json(content: bytes) -> bool:
    return content.lstrip(b" \t\r\n\xef\xbb\xbf").startswith(b"{")


def decode_notebook(content: bytes) -> _Notebook:
    text = content.decode("utf-8-sig", "replace")
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=_Notebook)
    try:
        # Jupyter uses Python's own JSON, which allows NaN and half an emoji. No UTF-8 can hold the latter.
        encoded = json.dumps(_upgraded(json.loads(text)), ensure_ascii=False).encode(errors="replace")
        return msgspec.convert(json.loads(encoded), _Notebook)
    except (msgspec.ValidationError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from None


def _upgraded(notebook: Any) -> Any:
    """Versions 2 and 3 keep their cells in worksheets, and a cell's code under `input`."""
    if "cells" not in notebook:
        notebook["cells"] = [cell for sheet in notebook.pop("worksheets") for cell in sheet["cells"]]
        for cell in notebook["cells"]:
            source = cell.get("input", cell.get("source"))
            if isinstance(source, list):  # version 2 drops the ends of lines
                source = "\n".join(line.removesuffix("\n") for line in source)
            cell["source"] = source
    return notebook


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_cells(cells: list[Cell]) -> bytes:
    def entry(number: int, cell: Cell) -> dict[str, object]:
        runnable: dict[str, object] = {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
        source = cell.source.splitlines(keepends=True)
        return {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": {}, "source": source, **runnable}

    notebook = {
        "cells": [entry(number, cell) for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".myst", ".qmd", ".rmd"))


def markdown_cells(text: str) -> Iterator[Cell]:
    fences = list(_FENCE.finditer(text))
    # Where cells have a fence of their own, a plain one is only an example.
    code = _CELL if any(_CELL.match(fence["info"]) for fence in fences) else _PYTHON
    start = seen = 0
    in_prose = False
    for fence in fences:
        # Jupytext marks out a Markdown cell that holds a fence.
        if marks := re.findall(r"<!-- #(end)?region", text[seen : fence.start()]):
            in_prose = not marks[-1]
        seen = fence.end()
        if code.match(fence["info"]) and not in_prose:
            yield from _prose(text[start : fence.start()])
            yield Cell("code", _OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), fence["body"], count=1))
            start = seen
    yield from _prose(text[start:])


def _prose(text: str) -> list[Cell]:
    return [Cell("markdown", part.strip()) for part in _BREAK.split(text) if part.strip()]
