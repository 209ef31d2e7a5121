"""Undoes what notebook tools do to cells when they save a script. All of it is done on text, so the grader may too."""

import re
from collections.abc import Iterator

_MARIMO = re.compile(r"^app = marimo\.App\(", re.MULTILINE)
_JUPYTER_MAGIC = re.compile(r"get_ipython\(\)\.run_(line|cell)_magic\(u?'(\w+)', u?['\"](.*)['\"]\)")

_COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
_COLAB_CELL = re.compile(rf"^{re.escape(_COLAB)}((?:# (?:#.*)?\n)*# %%\w.*(?:\n#.*)*)", re.MULTILINE)
# Colab also comments out a continued line that starts with the % operator.
_COLAB_LINE = re.compile(r"^# (?=%[a-z]|[ \t]+%)", re.MULTILINE)

_JUPYTEXT = re.compile(r"(?:#.*\n){0,2}# ---\n# jupyter:\n(?:#  .*\n)*")
_JUPYTEXT_LINE = re.compile(r"^([ \t]*)# (?=(?:\w+ *= *)?(?:%[a-z]|![\w.]|%%writefile ))", re.MULTILINE)
# Jupytext comments out only a cell magic's first line, which will do for all but `%%writefile`.
_PERCENT_CELL = re.compile(r"^(%%\w.*(?:\n(?!# %%(?:\s|$)).*)*)", re.MULTILINE)
_LIGHT_CELL = re.compile(
    r"""^\#\ \+(?:\ .*)?\n(%%writefile\ .*(?:\n(?!\#\ [-+](?:\ |$)).*)*)  # between `# +` and `# -`
    | ^(%%writefile\ .*(?:\n(?!\n\S).*)*)  # or up to the next paragraph""",
    re.MULTILINE | re.VERBOSE,
)


def is_marimo(source: str) -> bool:
    return "marimo.App(" in source and bool(_MARIMO.search(source))


def cells(source: str) -> list[tuple[int, str]]:
    """The source with its magics back, cut around each cell magic. A part comes with the count of lines above it."""
    if header := _JUPYTEXT.match(source):
        if "format_name: hydrogen" not in header[0]:  # which leaves magics as they are
            source = _JUPYTEXT_LINE.sub(r"\1", source)
        parts = _cut(source, _PERCENT_CELL if "\n# %%\n" in source or "\n# %% " in source else _LIGHT_CELL)
    elif _COLAB in source:
        parts = _cut(source, _COLAB_CELL)
        parts = (re.sub(r"(?m)^# ?", "", part) if n % 2 else _colab_lines(part) for n, part in enumerate(parts))
    else:
        return [(0, source)]
    found, offset = [], 0
    for part in parts:
        found.append((offset, part))
        offset += part.count("\n")
    return found


def rough_lines(source: str) -> Iterator[str]:
    """The lines much as they stood in the notebook. Good enough to tell what a file defines, but not to run."""
    text = "\n".join(part for _, part in cells(source))
    if is_marimo(text):
        text = text.replace("\n    ", "\n")
    for line in text.split("\n"):
        if not (magic := _JUPYTER_MAGIC.match(line)):
            yield line
        elif magic[1] == "line":
            yield f"%{magic[2]} {magic[3]}"
        else:
            yield from magic[3].partition("', ")[2][1:].split("\\n")


def _cut(source: str, cell: re.Pattern[str]) -> Iterator[str]:
    """By turns, what lies between the cells and a cell."""
    position = 0
    for found in cell.finditer(source):
        start, end = found.span(found.lastindex or 0)
        yield source[position:start]
        yield source[start:end]
        position = end
    yield source[position:]


def _colab_lines(part: str) -> str:
    """Above Colab's remark, a comment that looks like a magic is the student's own."""
    above, remark, below = part.partition(_COLAB)
    return above + remark + _COLAB_LINE.sub("", below)
