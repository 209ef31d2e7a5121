"""Parses a script or a cell into statements. A syntax error loses only the statement that holds it."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

_CELL_MAGIC = re.compile(r"\A(?P<above>(?:[ \t]*(?:#.*)?\n)*)[ \t]*%%(?P<name>\w+)(?P<arguments>.*)")
_RUNS_ITS_BODY = ("time", "timeit", "capture", "prun", "python", "python3")
_LINE_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?[%!].*|(\s*)(?:\?+[\w.]+|[\w.]+\?+)\s*")
_CONTINUES = re.compile(r"\s|#|$|[)\]}]|(else|elif|except|finally)\b")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
_DEFINES = re.compile(r"^(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_MAX_PIECES_IN_A_STATEMENT = 300


class Broken(NamedTuple):
    line: int
    message: str
    names: tuple[str, ...]
    """What it would have defined."""


def script_text(content: bytes) -> str:
    """As Python reads it, except that a stray byte, nearly always in a comment, does not cost the file."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content.decode(errors="replace").encode()).readline)
    return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()


def parse(source: str, in_package: bool = False) -> list[ast.stmt | Broken]:
    if magic := _CELL_MAGIC.match(source):
        body, arguments = source[magic.end() :], magic["arguments"].split()
        if magic["name"] in ("writefile", "file") and arguments:
            mode = "a" if "-a" in arguments else "w"
            return parse(f"with open({arguments[-1]!r}, {mode!r}) as _: _.write({body[1:]!r} + '\\n')")
        return parse(magic["above"] + body) if magic["name"] in _RUNS_ITS_BODY else []
    lines = source.split("\n")
    if indent := re.match(r"\A(?:[ \t]*\n)*([ \t]+)[^\s#]", source):  # IPython forgives an indented cell
        lines = [line.removeprefix(indent[1]) for line in lines]
    try:
        statements: list[ast.stmt | Broken] = [*_parse_lines(lines, 0)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = [*_salvage(lines)]
    return [part for statement in statements for part in _one_import_each(statement, in_package)]


def _parse_lines(lines: list[str], offset: int) -> list[ast.stmt]:
    """A line is taken for a magic only where Python rejects it, so `% x` inside brackets stays Python."""
    lines = list(lines)
    while True:
        try:
            tree = ast.parse("\n".join(lines))
            return (ast.increment_lineno(tree, offset) if offset else tree).body
        except SyntaxError as error:
            row = (error.lineno or 0) - 1
            if not 0 <= row < len(lines) or not _LINE_MAGIC.fullmatch(lines[row]):
                raise
            line = lines[row].lstrip()
            indent = lines[row].removesuffix(line)
            if timed := re.match(r"%time\s+(.*)", line):
                lines[row] = indent + timed[1]
            elif script := re.match(r"%run\s+(?:-\w\s+)*[\"']?(?:\./)?(\w+)(?:\.py)?[\"']?\s*$", line):
                lines[row] = f"{indent}from {script[1]} import *"
            else:
                lines[row] = indent + "pass"


def _salvage(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    """Cuts at each unindented line, and joins pieces again where a string or a bracket spans the cut."""
    cuts, decorated = [0], False
    for row, line in enumerate(lines):
        if not _CONTINUES.match(line):
            if row and not decorated:
                cuts.append(row)
            decorated = line.startswith("@")
    cuts.append(len(lines))

    piece = 0
    while piece < len(cuts) - 1:
        start, errors = cuts[piece], list[Exception]()
        for last in range(piece + 1, min(piece + _MAX_PIECES_IN_A_STATEMENT, len(cuts))):
            try:
                yield from _parse_lines(lines[start : cuts[last]], start)
                piece, errors = last, []
                break
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                errors.append(error)
                if not any(sign in str(error) for sign in _UNFINISHED):
                    break
        if errors:
            piece += 1
            names = _DEFINES.findall("\n".join(lines[start : cuts[piece]]))
            yield broken(errors[0], start, tuple(names))


def broken(error: Exception, offset: int, names: tuple[str, ...]) -> Broken:
    message = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + offset), getattr(error, "msg", str(error)))
    return Broken(offset + (getattr(error, "lineno", None) or 1), f"{type(error).__name__}: {message}", names)


def _one_import_each(statement: ast.stmt | Broken, in_package: bool) -> Iterator[ast.stmt | Broken]:
    """So that one missing name does not take the rest of its line with it."""
    if isinstance(statement, ast.Import):
        for name in statement.names:
            yield ast.copy_location(ast.Import([name]), statement)
    elif isinstance(statement, ast.ImportFrom):
        # The graded file is in no package here, so its `from .helpers import f` loses the dot.
        level = statement.level * in_package
        for name in statement.names if statement.module != "__future__" else ():
            single = (
                ast.ImportFrom(statement.module, [name], level) if statement.module or level else ast.Import([name])
            )
            yield ast.copy_location(single, statement)
    else:
        yield statement
