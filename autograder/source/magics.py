"""Rewrites IPython's line magics as Python, line for line and in one pass."""

import re
from collections.abc import Iterable, Iterator

_MAGIC = re.compile(r"(?:[\w, ]+=\s*)?[%!].*|\?+[\w.]+|[\w.]+\?+")
_TIMED = re.compile(r"([\w, ]+=\s*)?(?:%time\s+)+(.*)")
_RUN = re.compile(r"%run\s+(?:-\w\s+)*[\"']?(?:\./)?(\w+)(?:\.py|\.ipynb)?[\"']?")
_TOKEN = re.compile(r"""\\.?|"{3}|'{3}|["'#()\[\]{}]""")


def python_lines(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line as Python, and whether it begins outside every string and bracket.

    Only such a line can be a magic, so `% x` inside brackets stays Python. `tokenize` would give up at an error.
    """
    quote, depth, continued = "", 0, False
    for line in lines:
        begins = not (quote or depth or continued)
        if begins:
            line = _as_python(line)
        yield line, begins
        token = ""
        for token in _TOKEN.findall(line):
            if quote:
                quote = "" if token.startswith(quote) else quote
            elif token == "#":
                break
            elif token[0] in "\"'":
                quote = token
            elif token in "([{":
                depth += 1
            elif token in ")]}":
                depth = max(depth - 1, 0)
        continued = token == "\\"
        if len(quote) == 1 and not continued:
            quote = ""


def _as_python(line: str) -> str:
    text = line.strip()
    if not _MAGIC.fullmatch(text):
        return line
    indent = line.removesuffix(line.lstrip())
    if timed := _TIMED.fullmatch(text):
        text = (timed[1] or "") + timed[2]
    if script := _RUN.fullmatch(text):
        return f"{indent}from {script[1]} import *"
    return indent + ("pass" if _MAGIC.fullmatch(text) else text)
