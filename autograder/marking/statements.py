"""Tells whether a test throws away the answer of a call, by the line that makes it."""

import ast
import functools
import linecache
from itertools import islice

from autograder.marking.exchange import Site


@functools.cache
def is_statement(site: Site, name: str) -> bool:
    """Whether the instruction is the call in a statement such as `expect.name(...)`."""
    code, offset = site
    _, line, _, column = next(islice(code.co_positions(), offset // 2, None))
    return (line, column, name) in _statements(code.co_filename)


@functools.cache
def _statements(file: str) -> set[tuple[int | None, int | None, str]]:
    """Where each ends, and the name that it calls."""
    found = set()
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(_, name)) as call):
                found.add((call.end_lineno, call.end_col_offset, name))
    return found
