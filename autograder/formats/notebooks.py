"""Jupyter notebooks. Reading asks only for cells, since Colab's files do not pass strict validation."""

import json
from typing import NamedTuple, TypeVar

import msgspec

Shape = TypeVar("Shape")


class Cell(NamedTuple):
    kind: str
    source: str


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_cells(content: bytes) -> list[Cell]:
    """Raises ValueError if this is not a notebook."""
    cells = decode_notebook(content, _Notebook).cells
    return [Cell(cell.cell_type, unix_lines("".join(cell.source or ""))) for cell in cells]


def decode_notebook(content: bytes, shape: type[Shape]) -> Shape:
    """The parts of a notebook that `shape` names. Raises ValueError if they do not fit."""
    try:
        return msgspec.json.decode(content.decode("utf-8-sig", "replace"), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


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
