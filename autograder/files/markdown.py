"""Notebooks kept as Markdown, as jupytext, MyST and Quarto write them."""

import re
from collections.abc import Iterator

from autograder.files.notebooks import Cell

_FENCE = re.compile(r"^(?P<fence>`{3,}+|~{3,}+)(?P<info>.*)\n(?P<body>(?s:.*?))(?:^(?P=fence).*|\Z)", re.MULTILINE)
_CELL = re.compile(r" *\{(?:code-cell|python)\b")
_PYTHON = re.compile(r" *(?:\{\.)?(?:i?python3?|py)\b", re.IGNORECASE)
_OPTIONS = re.compile(r"---\n(?s:.*?)\n---\n|(?::[\w-]+:.*\n)*")
_BREAK = re.compile(r"\A---\n(?s:.*?)\n---\n|\n\n\n|^\+\+\+.*|^<!-- #(?:end)?region.*", re.MULTILINE)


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
