"""Jupyter notebooks. Reading asks only for cells, since Colab's files do not pass strict validation."""

import contextlib
import json
from typing import Any, NamedTuple, TypeVar

import msgspec

Shape = TypeVar("Shape")


class Cell(NamedTuple):
    kind: str
    source: str


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] | None = None
    code: Any = None
    """The source, in version 1."""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_cells(content: bytes) -> list[Cell]:
    """Raises ValueError if this is not a notebook."""
    cells = decode_notebook(content, _Notebook).cells
    return [Cell(cell.cell_type, unix_lines("".join(cell.source or str(cell.code or "")))) for cell in cells]


def looks_like_notebook(content: bytes) -> bool:
    """Tells a notebook, even a torn one, from other JSON without parsing it."""
    return starts_as_json(content) and b'"cell_type"' in content


def starts_as_json(content: bytes) -> bool:
    return content.lstrip(b" \t\r\n\xef\xbb\xbf").startswith(b"{")


def decode_notebook(content: bytes, shape: type[Shape]) -> Shape:
    """The parts of a notebook that `shape` names. Raises ValueError if they do not fit."""
    text = content.decode("utf-8-sig", "replace")
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=shape)
    try:
        # Jupyter uses Python's own JSON, which allows NaN and half an emoji. No UTF-8 can hold the latter.
        encoded = json.dumps(_upgraded(json.loads(text)), ensure_ascii=False).encode(errors="replace")
        return msgspec.convert(json.loads(encoded), shape)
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
