"""Rewrites a statement so that it reports its work to the `Hooks`, and computes what it did before.

Each place that reports is a *site*.
"""

import ast
from typing import Any

from autograder.protocol.messages import FUNCTION, LOOP, site_at
from autograder.source.syntax import first_line
from autograder.worker.guard.library_rule import HOOK, PERMIT


def instrument(statement: ast.stmt, file: str) -> ast.Module:
    """Takes a statement whose calls are guarded already, and changes it."""
    return ast.fix_missing_locations(_Rewriter(file).visit(ast.Module([statement], [])))


def instrument_made(tree: ast.AST, file: str) -> Any:
    """The same for code that a statement makes, whose sites must not be mistaken for that statement's."""
    return ast.fix_missing_locations(_Rewriter(file, "made ").visit(tree))


def _label(kind: str, node: ast.stmt | ast.expr) -> str:
    return f"{kind}{first_line(node)}-{node.end_lineno} "


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str, label: str = "") -> None:
        self.file, self.label, self.sites = file, label, 0

    def hook(self, name: str, at: Any, *arguments: ast.expr, label: str = "") -> ast.expr:
        self.sites += 1
        site = ast.Constant(site_at(self.file, at.lineno, f"{label}{self.label}{self.sites}"))
        return ast.copy_location(ast.Call(ast.Name(HOOK.format(name), ast.Load()), [site, *arguments], []), at)

    def statement(self, name: str, at: ast.stmt, *arguments: ast.expr, label: str = "") -> ast.stmt:
        return ast.copy_location(ast.Expr(self.hook(name, at, *arguments, label=label)), at)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        # Patterns only look like expressions, and annotations are kept as text.
        if isinstance(node, ast.pattern | ast.arg):
            return node
        kept = {field: value for field in ("annotation", "returns") if (value := getattr(node, field, None))}
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, self.statement("tick", node, label=_label(LOOP, node)))
        if isinstance(node, ast.For):
            node.iter = self.hook("looped", node.iter, node.iter)
        return node

    visit_While = visit_For

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(
            ast.get_docstring(node) is not None, self.statement("tick", node, label=_label(FUNCTION, node))
        )
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        node.body = ast.copy_location(ast.BoolOp(ast.And(), [self.hook("tick", node), node.body]), node.body)
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        for loop in node.generators:
            loop.ifs.insert(0, self.hook("tick", loop.iter, label=_label(LOOP, node)))
            loop.iter = self.hook("looped", loop.iter, loop.iter)
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Call(ast.Name(name), [callee]) if name == PERMIT:
                node.func = self.hook("callee", node, callee)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return self.hook("matmul", node, node.left, node.right)
        return self.hook("made", node, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        trivial = isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant)
        return node if trivial else self.hook("made", node, node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node.ops:
            case [ast.Is() | ast.IsNot()]:
                return node
            case [ast.In() | ast.NotIn() as operator]:
                found = self.hook("contains", node, node.left, *node.comparators)
                return found if isinstance(operator, ast.In) else ast.copy_location(ast.UnaryOp(ast.Not(), found), node)
        return self.hook("made", node, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return self.hook("item", node, node.value, node.slice)
        may_shift = isinstance(node.ctx, ast.Del) or isinstance(node.slice, ast.Slice)
        node.value = self.hook("target", node, node.value, ast.Constant(may_shift))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        node.value = self.hook("operand", node, node.value)
        match node.target:
            case ast.Name(name):
                return [node, self.statement("updated", node, ast.Name(name, ast.Load()))]
            case ast.Attribute(ast.Name(name), attribute):
                owner = ast.Name(name, ast.Load())
                return [node, self.statement("updated_in", node, owner, ast.Constant(attribute))]
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = self.hook("unpacked", node, node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        match node.targets:
            case [ast.Tuple(parts) | ast.List(parts)] if any(isinstance(part, ast.Starred) for part in parts):
                node.value = self.hook("unpacked", node, node.value)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        return self.hook("made", node, node) if None in node.keys else node
