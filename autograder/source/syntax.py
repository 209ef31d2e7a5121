"""Parses a script or a cell into statements. A syntax error loses only the statement that holds it."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

from autograder.source import exports, marimo_cells
from autograder.source.magics import python_lines

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(?P<name>\w+)(?P<arguments>.*)")
_RUNS_ITS_BODY = ("time", "capture", "prun")  # in the notebook's own namespace, unlike timeit or python
_CONTINUES = re.compile(r"\s|#|$|[)\]}]|(else|elif|except|finally)\b")
_DEFINES = re.compile(r"^(?:(?:async +)?(?:def|class) +|(?=\w+ *=[^=]))(\w+)", re.MULTILINE)
_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
# Looking for the end of an open bracket can take the rest of the file, so it may fail only this often.
_MAX_FAILED_JOINS = 20


class Broken(NamedTuple):
    line: int
    error: str
    message: str
    names: tuple[str, ...]
    """What it would have defined."""


def script_text(content: bytes) -> str:
    """As Python reads it, except that a stray byte, nearly always in a comment, does not cost the file."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content.decode(errors="replace").encode()).readline)
    return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()


def parse(source: str, in_package: bool = False) -> list[ast.stmt | Broken]:
    statements = [node for offset, cell in exports.cells(source) for node in _parse_cell(cell, offset)]
    if exports.is_marimo(source):
        statements = _from_marimo(statements)
    return [part for statement in statements for part in _one_import_each(statement, in_package)]


def whole_statements(source: str) -> list[ast.stmt]:
    return [node for node in parse(source) if not isinstance(node, Broken)]


def first_line(statement: ast.stmt | ast.expr) -> int:
    """Counting its decorators."""
    return min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ())))


def _parse_cell(source: str, offset: int) -> list[ast.stmt | Broken]:
    start = 0
    while magic := _CELL_MAGIC.match(source, start):
        start, arguments = magic.end(), magic["arguments"].split()
        if magic["name"] in ("writefile", "file") and arguments:
            mode, body = "a" if "-a" in arguments else "w", source[start + 1 :]
            return [*_parse_lines([f"with open({arguments[-1]!r}, {mode!r}) as _: _.write({body!r} + '\\n')"], offset)]
        if magic["name"] not in _RUNS_ITS_BODY:
            return []
    source = "\n" * source.count("\n", 0, start) + source[start:]
    if source.lstrip().startswith(">>> "):  # IPython forgives pasted prompts
        source = re.sub(r"(?m)^ *(>>>|\.\.\.) ?", "", source)
    lines = source.split("\n")
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]+)[^\s#]", source):  # IPython forgives an indented cell
        lines = [line.removeprefix(indent[1]) for line in lines]
    try:
        statements: list[ast.stmt | Broken] = [*_parse_lines(lines, offset)]
    except _ERRORS:
        statements = [*_salvage(lines, offset)]
    return _from_jupyter(statements) if "get_ipython()." in source else statements


def _parse_lines(lines: list[str], offset: int) -> list[ast.stmt]:
    try:
        tree = ast.parse("\n".join(lines))
    except SyntaxError:
        tree = ast.parse("\n".join(line for line, _ in python_lines(lines)))
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def _salvage(lines: list[str], offset: int) -> Iterator[ast.stmt | Broken]:
    """Cuts at each unindented line, and joins pieces again where a string or a bracket spans the cut."""
    cuts, decorated = [0], False
    for row, line in enumerate(lines):
        if not _CONTINUES.match(line):
            if row and not decorated:
                cuts.append(row)
            decorated = line.startswith("@")
    next_cut = dict(zip(cuts, [*cuts[1:], len(lines)], strict=True))

    def closed(start: int) -> int:
        """The first cut after `start` that lies in no string or bracket."""
        rows = enumerate(python_lines(lines[row] for row in range(start, len(lines))), start)
        return next((row for row, (_, begins) in rows if begins and row > start and row in next_cut), len(lines))

    start = failed_joins = 0
    while start < len(lines):
        end = next_cut[start]
        try:
            yield from _parse_lines(lines[start:end], offset + start)
        except _ERRORS as error:
            names = tuple(_DEFINES.findall("\n".join(lines[start:end])))
            found: list[ast.stmt | Broken] = [broken(error, offset + start, names)]
            if failed_joins < _MAX_FAILED_JOINS and (joined := closed(start)) > end:
                try:
                    found, end = [*_parse_lines(lines[start:joined], offset + start)], joined
                except _ERRORS:
                    failed_joins += 1
            yield from found
        start = end


def _from_jupyter(statements: list[ast.stmt | Broken]) -> list[ast.stmt | Broken]:
    """Jupyter exports each magic as a call. In place of the call comes what the magic does here."""
    nodes = [node for statement in statements if not isinstance(statement, Broken) for node in ast.walk(statement)]
    for node in nodes:
        for _, block in ast.iter_fields(node):
            if isinstance(block, list) and block and isinstance(block[0], ast.stmt):
                parts = [part for inner in block for part in _run_magic(inner) if not isinstance(part, Broken)]
                block[:] = parts or [ast.copy_location(ast.Pass(), block[0])]
    return [part for statement in statements for part in _run_magic(statement)]


def _run_magic(statement: ast.stmt | Broken) -> list[ast.stmt | Broken]:
    if isinstance(statement, Broken) or not (magic := _exported_magic(statement)):
        return [statement]
    parts = _parse_cell(magic, 0)
    # In the file, the whole cell stands on the call's line.
    for part in parts:
        for node in () if isinstance(part, Broken) else ast.walk(part):
            ast.copy_location(node, statement)
    return [part._replace(line=statement.lineno) if isinstance(part, Broken) else part for part in parts]


def _exported_magic(statement: ast.stmt) -> str:
    """The magic as it was typed, or nothing if this statement is not one."""
    call = statement.value if isinstance(statement, ast.Expr | ast.Assign) else None
    match call:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [node.value if isinstance(node, ast.Constant) else None for node in arguments]
        case _:
            return ""
    target = f"{ast.unparse(statement.targets[0]).strip('()')} = " if isinstance(statement, ast.Assign) else ""
    match method, texts:
        case "run_cell_magic", [str(name), str(line), str(body)]:
            return f"%%{name} {line}\n{body}"
        case "run_line_magic", [str(name), str(line)]:
            return f"{target}%{name} {line}"
        case "magic", [str(line)]:
            return f"{target}%{line}"
        case "system" | "getoutput", [str()]:
            return "pass"
    return ""


def _from_marimo(statements: list[ast.stmt | Broken]) -> list[ast.stmt | Broken]:
    parsed: list[ast.stmt | Broken] = []
    for statement in statements:
        match statement:
            # A cell with a syntax error is saved as a string.
            case ast.Expr(ast.Call(ast.Attribute(_, "_unparsable_cell"), [ast.Constant(str(code)) as text, *_])):
                parsed += _parse_cell(code, text.lineno - 1)
            case _:
                parsed.append(statement)
    whole = [node for node in parsed if not isinstance(node, Broken)]
    return [*(node for node in parsed if isinstance(node, Broken)), *marimo_cells.unwrap(whole)]


def broken(error: Exception, offset: int, names: tuple[str, ...]) -> Broken:
    message = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + offset), getattr(error, "msg", str(error)))
    return Broken(offset + (getattr(error, "lineno", None) or 1), type(error).__name__, message, names)


def _one_import_each(statement: ast.stmt | Broken, in_package: bool) -> Iterator[ast.stmt | Broken]:
    """So that one missing name does not take the rest of its line with it."""
    if isinstance(statement, ast.Import):
        for name in statement.names:
            yield ast.copy_location(ast.Import([name]), statement)
    elif isinstance(statement, ast.ImportFrom):
        # The graded file is in no package here, so its `from .helpers import f` loses the dot.
        level = statement.level if in_package else 0
        for name in statement.names if statement.module != "__future__" else ():
            has_source = statement.module or level
            single = ast.ImportFrom(statement.module, [name], level) if has_source else ast.Import([name])
            yield ast.copy_location(single, statement)
    else:
        yield statement
