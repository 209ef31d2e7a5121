"""What a tutor sees in a function without running it."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from typing import get_args

from autograder.model.code import Flaw, FlawKind, Loop
from autograder.source.calls import CallGraph
from autograder.source.nodes import children_of, walk
from autograder.source.program import is_blank

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)
_LOOPS = (ast.For, ast.While)
_CHANGE_NOTHING = frozenset("sorted abs astype reshape clip round fillna drop dropna sort_values flatten".split())
_NUMPY_CHANGES_NOTHING = frozenset("sort append delete insert where maximum minimum concatenate".split())

_Found = tuple[FlawKind, str, ast.stmt | ast.expr | ast.arg]
"""A flaw's kind, the name that it is about, and where it is."""


def flaws_of(graph: CallGraph, name: str, graded: Collection[str]) -> list[Flaw]:
    """In a graded function or class and in its helpers."""
    own = graph.reach(name, short_of=graded)
    latest = {s.node.name: s for s in graph.statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef)}
    flaws = []
    for file, node, _ in (statement for defined, statement in latest.items() if defined in own):
        assert isinstance(node, ast.FunctionDef | ast.ClassDef)
        found: list[tuple[str, _Found]] = []
        if isinstance(node, ast.ClassDef):
            attributes = (n for s in graph.statements for n in walk(s.node) if isinstance(n, ast.Attribute))
            read = {attribute.attr for attribute in attributes if isinstance(attribute.ctx, ast.Load)}
            found += [(node.name, flaw) for flaw in _in_class(node, read)]
        for function in (part for part in walk(node) if isinstance(part, ast.FunctionDef) and not is_blank(part)):
            is_asked = node.name == name and (function is node or (function in node.body and _is_public(function)))
            label = function.name if function.name != "__init__" else node.name
            found += [(label, flaw) for flaw in _in_function(function, is_asked)]
        flaws += [Flaw(kind, label, about, file, at.lineno) for label, (kind, about, at) in found]
    return sorted(flaws, key=lambda flaw: get_args(FlawKind).index(flaw.kind))[:10]


def loops_of(graph: CallGraph) -> list[Loop]:
    """Those whose body has lines of its own."""
    return [
        Loop(file, loop.lineno, loop.body[0].lineno, loop.body[-1].end_lineno or 0)
        for file, node, _ in graph.statements
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        for loop in walk(node)
        if isinstance(loop, _LOOPS) and loop.body[0].lineno > loop.lineno
    ]


def _in_function(function: ast.FunctionDef, is_asked: bool) -> Iterator[_Found]:
    read = _reads(function)
    if read.keys() & {"locals", "vars", "eval"}:
        return
    if is_asked:
        yield from _idle_parameters(function, read)
    for node in _own_nodes(function):
        match node:
            case ast.For(body=body) | ast.While(body=body):
                if _always_returns(body) and not any(isinstance(n, ast.Continue | ast.Break) for n in walk(node)):
                    yield "returns", "", next(n for n in _own_nodes(node) if isinstance(n, ast.Return))
                yield from _reset_totals(node, read)
                yield from _stale_records(node, function)
            case ast.Assign([ast.Name(name)], ast.Name(original)) if _is_alias(name, original, node, function):
                yield "alias", name, node
            case ast.BinOp(ast.List([ast.List()]), ast.Mult()):
                yield "repeated", "", node
            case ast.Assign([ast.Name(name)], value) if name not in read and name[0] != "_" and _is_worked_out(value):
                if not any(isinstance(n, ast.Global | ast.Nonlocal) for n in walk(function)):
                    yield "unused", name, node
            case ast.Expr(ast.Call(callee, arguments, keywords)) if _changes_nothing(callee, len(arguments)):
                if not any(keyword.arg in ("out", "inplace") for keyword in keywords):
                    yield "dropped", ast.unparse(callee)[:60], node
            case ast.BinOp(_, ast.BitXor(), ast.Constant(2 | 3 | 0.5)):
                yield "xor", "", node


def _idle_parameters(function: ast.FunctionDef, read: Counter[str]) -> Iterator[_Found]:
    for parameter in (*function.args.args, *function.args.kwonlyargs):
        name = parameter.arg
        if name in ("self", "cls") or name[0] == "_":
            continue
        mentions = (s for s in function.body if any(isinstance(n, ast.Name) and n.id == name for n in walk(s)))
        first = next(mentions, None)
        if not read[name]:
            yield "unread", name, parameter
        elif isinstance(first, ast.Assign) and not _reads(first)[name]:
            yield "overwritten", name, first


def _reset_totals(loop: ast.For | ast.While, read: Counter[str]) -> Iterator[_Found]:
    """A total or a list that each turn starts again and adds to, though it is used only after the loop."""
    for statement in loop.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(0) | ast.List([])):
                additions = sum(_adds_to(node, name) for node in walk(loop))
                if additions and _reads(loop)[name] == additions < read[name]:
                    yield "reset", name, statement


def _stale_records(loop: ast.For | ast.While, function: ast.FunctionDef) -> Iterator[_Found]:
    """A best score so far, which stays at its first value."""
    unchanged = _writes(function).keys() - _writes(loop).keys()
    for node in loop.body:
        match node:
            case ast.If(ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]), [ast.Assign(), *_]):
                for name in (side.id for side in (left, right) if isinstance(side, ast.Name)):
                    if name in unchanged and name.startswith(("best", "lowest", "highest")):
                        yield "stale", name, node


def _is_alias(name: str, original: str, at: ast.stmt, function: ast.FunctionDef) -> bool:
    """Whether entries are set through the one name, and the other is still used afterwards."""
    changes = (n for n in walk(function) if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
    change = min((n.lineno for n in changes if ast.unparse(n.value) == name and n.lineno > at.lineno), default=0)
    uses = (n for n in walk(function) if isinstance(n, ast.Name) and n.id == original)
    return bool(change) and _writes(function)[name] == 1 and any(use.lineno > change for use in uses)


def _writes(node: ast.AST) -> Counter[str]:
    return Counter(n.id for n in walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))


def _adds_to(node: ast.AST, name: str) -> bool:
    match node:
        case ast.AugAssign(ast.Name(target)) | ast.Call(ast.Attribute(ast.Name(target), "append" | "extend")):
            return target == name
    return False


def _in_class(kind: ast.ClassDef, read: set[str]) -> Iterator[_Found]:
    """`read` are the attributes that any code reads."""
    assigned = {n.attr for n in walk(kind) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    for member in kind.body:
        match member:
            case ast.Assign([ast.Name(name)], ast.List([]) | ast.Dict([])) if name not in assigned:
                yield "shared", name, member
            case ast.FunctionDef("__init__", arguments, body) if not kind.bases:
                parameters = {parameter.arg for parameter in arguments.args}
                for statement in body:
                    match statement:
                        case ast.Assign([ast.Attribute(ast.Name("self"), attribute)], ast.Name(name)):
                            if name in parameters and attribute not in read and _reads(member)[name] == 1:
                                yield "stored", name, statement


def _reads(node: ast.AST) -> Counter[str]:
    loaded = (n for n in walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
    updated = (n.target for n in walk(node) if isinstance(n, ast.AugAssign) and isinstance(n.target, ast.Name))
    return Counter(name.id for name in (*loaded, *updated))


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """In the order of the text, and not those of the functions inside it."""
    for child in children_of(scope):
        if not isinstance(child, _SCOPES):
            yield child
            yield from _own_nodes(child)


def _always_returns(body: list[ast.stmt]) -> bool:
    return any(
        isinstance(statement, ast.Return)
        or (isinstance(statement, ast.If) and _always_returns(statement.body) and _always_returns(statement.orelse))
        for statement in body
    )


def _is_worked_out(value: ast.expr) -> bool:
    """Right code, too, often takes a length that it does not need."""
    text = ast.unparse(value)
    return isinstance(value, ast.BinOp | ast.Call) and not (text.startswith("len(") or ".shape" in text)


def _changes_nothing(callee: ast.expr, arguments: int) -> bool:
    match callee:
        case ast.Attribute(ast.Name("np" | "numpy"), name):
            takes_out = arguments > (3 if name == "clip" else 2)
            return name in _CHANGE_NOTHING | _NUMPY_CHANGES_NOTHING and not takes_out
        case ast.Attribute(ast.Name("self")):
            return False
        case ast.Attribute(_, name) | ast.Name("sorted" | "abs" | "round" as name):
            return name in _CHANGE_NOTHING
    return False


def _is_public(method: ast.FunctionDef) -> bool:
    return method.name == "__init__" or method.name[0] != "_"
