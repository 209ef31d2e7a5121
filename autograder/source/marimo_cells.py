"""Turns a marimo notebook, whose cells are functions, into the statements that marimo would run."""

import ast
import graphlib
from collections.abc import Iterator

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Definition = _Function | ast.ClassDef


def unwrap(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The setup and the top-level definitions come first, since they can use nothing of a cell."""
    cells: list[_Function] = []
    for statement in statements:
        match statement:
            case ast.Import([ast.alias("marimo", None)]) | ast.Assign([ast.Name("app")]):
                pass
            case ast.With([item], body) | ast.AsyncWith([item], body) if _of_app(item.context_expr) == "setup":
                yield from body
            case ast.FunctionDef() | ast.AsyncFunctionDef() if "cell" in map(_of_app, statement.decorator_list):
                cells.append(statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                statement.decorator_list = [node for node in statement.decorator_list if not _of_app(node)]
                yield statement
            case _:
                yield statement
    taken: set[str] = set()
    for cell in _in_order(cells):
        _keep_private(cell, taken)
        yield from (statement for statement in cell.body if _is_code(statement))


def _is_code(statement: ast.stmt) -> bool:
    """Marimo adds the `return`, and saves a Markdown cell as a call."""
    match statement:
        case ast.Return() | ast.Expr(ast.Call(ast.Attribute(ast.Name("mo"), "md"))):
            return False
    return True


def _of_app(node: ast.expr) -> str:
    """The `x` of `app.x` or `app.x(...)`."""
    match node:
        case ast.Attribute(ast.Name("app"), name) | ast.Call(ast.Attribute(ast.Name("app"), name)):
            return name
    return ""


def _in_order(cells: list[_Function]) -> list[_Function]:
    """A cell runs after those that return its parameters, wherever they stand in the file."""
    returns = [(cell, cell.body[-1]) for cell in cells if isinstance(cell.body[-1], ast.Return)]
    makers = {node.id: cell for cell, last in returns for node in ast.walk(last) if isinstance(node, ast.Name)}
    needs = {cell: [makers[arg.arg] for arg in cell.args.args if arg.arg in makers] for cell in cells}
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError:
        return cells


def _keep_private(cell: _Function, taken: set[str]) -> None:
    """A name with a leading underscore belongs to its cell, so one that an earlier cell has is renamed."""
    definitions = [statement for statement in cell.body if isinstance(statement, _Definition)]
    nodes = list(ast.walk(cell))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound.update(definition.name for definition in definitions)
    private = {name for name in bound if name.startswith("_") and not name.endswith("__")}
    renamed = {name: f"{name}_{cell.lineno}" for name in private & taken}
    taken |= private
    for definition in definitions:
        definition.name = renamed.get(definition.name, definition.name)
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = renamed.get(node.id, node.id)
        elif isinstance(node, ast.arg | ast.keyword) and node.arg:
            node.arg = renamed.get(node.arg, node.arg)
