"""Small faults, planted in a reference one at a time."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from autograder.files.course import SOLUTION
from autograder.source.given import unmarked

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt), ast.LtE: (ast.Lt, ast.GtE), ast.Gt: (ast.GtE, ast.Lt), ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,), ast.NotEq: (ast.Eq,), ast.Is: (ast.IsNot,), ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,), ast.NotIn: (ast.In,), ast.And: (ast.Or,), ast.Or: (ast.And,),
    ast.Add: (ast.Sub,), ast.Sub: (ast.Add,), ast.Mult: (ast.Div,), ast.Div: (ast.Mult,), ast.Pow: (ast.Mult,),
    ast.FloorDiv: (ast.Mult,), ast.Mod: (ast.FloorDiv,), ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,), ast.BitOr: (ast.BitAnd,), ast.LShift: (ast.RShift,), ast.RShift: (ast.LShift,),
}  # fmt: skip
_PAIRS = (
    "min/max argmin/argmax idxmin/idxmax minimum/maximum nsmallest/nlargest sum/mean std/var any/all floor/ceil "
    "zeros/ones zeros_like/ones_like exp/log"
)
_OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_FORGETTABLE = ("abs", "sqrt", "sign", "sort", "sorted", "reversed", "unique")
_PICKS = (ast.Assign, ast.List, ast.Set, ast.Tuple)
"""Where a lone letter may be a quiz's answer."""
# Students are not marked on these.
_UNMARKED = ("annotation", "returns", "decorator_list", "exc", "msg")


class Mutant(NamedTuple):
    function: str
    was: str
    now: str
    """The statement, or the head of a compound one, before and after. Layout and comments do not show in it."""
    line: int
    statement: int
    """The position of the top-level statement that holds it."""
    source: str
    file: str = SOLUTION


def mutants(source: str, graded: Collection[str] = (), file: str = SOLUTION) -> list[Mutant]:
    """Every mutant, by line. What the stub holds is left: given code, and the signatures of the `graded` names."""
    tree, found, given = ast.parse(source), {}, unmarked(source).given

    def visit(parent: ast.AST, statement: ast.AST, scope: tuple[str, ...], position: int) -> None:
        if isinstance(parent, ast.FunctionDef | ast.ClassDef):
            scope = (*scope, parent.name)
        for field, value in ast.iter_fields(parent):
            if field in _UNMARKED or (isinstance(value, ast.arguments) and _is_in_stub(scope, graded)):
                continue
            slots: Any = value if isinstance(value, list) else vars(parent)
            for key in range(len(value)) if isinstance(value, list) else [field]:
                if not isinstance(node := slots[key], ast.AST) or (isinstance(node, ast.stmt) and node.lineno in given):
                    continue
                shown = node if isinstance(node, ast.stmt) else statement
                index = int(key) if parent is tree else position
                for change in _changes(node, parent):
                    was = _head(shown)
                    slots[key] = change
                    now, text = _head(change if shown is node else shown), ast.unparse(tree)
                    slots[key] = node
                    line = getattr(node, "lineno", 0)
                    found[text] = Mutant(".".join(scope), was, now, line, index, text, file)
                visit(node, shown, scope, index)

    visit(tree, tree, (), 0)
    found.pop(ast.unparse(tree), None)
    return sorted(found.values(), key=lambda mutant: mutant.line)


def _is_in_stub(scope: tuple[str, ...], graded: Collection[str]) -> bool:
    return bool(scope) and scope[0] in graded and (not scope[-1].startswith("_") or scope[-1].endswith("__"))


def _head(statement: ast.AST) -> str:
    return ast.unparse(statement).strip().partition("\n")[0]


def _changes(node: ast.AST, parent: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for n, comparison in enumerate(ops):
                yield from (_with(node, ops=[*ops[:n], new(), *ops[n + 1 :]]) for new in _OPERATORS[type(comparison)])
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=inner) | ast.Attribute(inner, "T"):
            yield inner
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if isinstance(parent, ast.keyword) and parent.arg == "axis":
            yield ast.Constant(0 if value else 1)
        case ast.Constant(value=int(value)):
            yield from map(_number, (value + 1, value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Constant(value=str(letter)) if re.fullmatch("[a-zA-Z]", letter) and isinstance(parent, _PICKS):
            yield ast.Constant("a" if letter.lower() != "a" else "b")
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name) as callee, args=args):
            if name in _OPPOSITES:
                yield _with(node, func=_with(callee, id=_OPPOSITES[name], attr=_OPPOSITES[name]))
            if name in _FORGETTABLE and len(args) == 1:
                yield args[0]
            if any(keyword.arg == "axis" for keyword in node.keywords):
                yield _with(node, keywords=[keyword for keyword in node.keywords if keyword.arg != "axis"])
    if isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript) and _is_bound(node, parent):
        yield from (ast.BinOp(node, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub()))


def _is_bound(node: ast.AST, parent: ast.AST) -> bool:
    """Whether it ends a slice or a range."""
    if isinstance(parent, ast.Call):
        return ast.unparse(parent.func).rpartition(".")[2] in ("range", "arange") and node in parent.args
    return isinstance(parent, ast.Slice)


def _number(value: int) -> ast.expr:
    return ast.Constant(value) if value >= 0 else ast.UnaryOp(ast.USub(), ast.Constant(-value))


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
