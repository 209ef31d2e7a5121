"""The student's starting code, cut from the reference: signatures and docstrings, and nothing of the method."""

import ast
from collections.abc import Collection, Container, Iterable, Mapping

from autograder.model.errors import Slip
from autograder.source import syntax
from autograder.source.facts import facts_of
from autograder.source.given import unmarked

_GIVEN_IMPORTS = ("numpy", "pandas", "torch")
_Definition = ast.FunctionDef | ast.ClassDef


class Stubs:
    """Of one file."""

    def __init__(
        self, source: str, names: Collection[str], siblings: Mapping[str, Container[str]] | None = None
    ) -> None:
        """`siblings` are the assignment's other files of code, with what students can import from each."""
        siblings = siblings or {}
        source, self._given = unmarked(source)
        self._lines = source.split("\n")
        self._body = ast.parse(source).body
        given = [node for node in self._body if node.lineno in self._given]
        self.given = {name for node in given for name in facts_of(node, ()).binds}
        self.whole: list[ast.stmt] = [*given]
        """What students get with its body: given code, and decorators, which cannot work without theirs."""
        self.of = self._stubs({*names} - self.given)
        """The stub of each name, in the reference's order."""
        self._kept: dict[ast.stmt, str] = {}
        for node in self._body:
            if isinstance(node, ast.Import) and all(alias.name in (*_GIVEN_IMPORTS, *siblings) for alias in node.names):
                self._kept[node] = ast.unparse(node)
            elif isinstance(node, ast.ImportFrom) and node.module in siblings:
                public = [alias for alias in node.names if alias.name in siblings[node.module or ""]]
                self._kept |= {node: ast.unparse(ast.ImportFrom(node.module, public, 0))} if public else {}
        self._decorators = {
            name
            for node in ast.walk(ast.Module(self._body, []))
            for decorator in getattr(node, "decorator_list", ())
            for name in _uses(getattr(decorator, "func", decorator))
        }
        self._kept |= {node: self._text(node) for node in given}
        for code in (*self.of.values(), *map(self._text, given)):
            self._provide(code)
        self._require_whole_helpers()

    def _stubs(self, names: set[str]) -> dict[str, str]:
        defined = {node.name for node in self._body if isinstance(node, _Definition)}
        stubs: dict[str, str] = {}
        for node in self._body:
            if isinstance(node, _Definition):
                stubs |= {node.name: self._stub(node)} if node.name in names else {}
            elif not isinstance(node, ast.Import | ast.ImportFrom):
                stubs |= {name: f"{name} = ..." for name in sorted(facts_of(node, ()).binds & names - defined)}
        return stubs

    def _require_whole_helpers(self) -> None:
        """Given code that called a helper's stub would not work, and nobody would be told why."""
        whole = {name for node in self.whole for name in facts_of(node, ()).binds}
        emptied = {
            name for node, text in self._kept.items() for name in facts_of(node, ()).binds if _is_emptied(node, text)
        }
        for node in (node for top in self._body for node in ast.walk(top) if isinstance(node, ast.stmt)):
            if node.lineno in self._given and (lost := facts_of(node, ()).uses & emptied - whole):
                raise Slip(f"line {node.lineno} is given, but `{min(lost)}`, which it uses, is not", "give that too.")

    @property
    def preamble(self) -> str:
        """The imports, constants, decorators and base classes that the stubs name."""
        text, after_block = "", False
        for node in self._body:
            if piece := self._kept.get(node):
                is_block = isinstance(node, _Definition)
                text += ("\n\n\n" if is_block or after_block else "\n") + piece
                after_block = is_block
        return text.lstrip("\n")

    @property
    def script(self) -> str:
        return "\n\n\n".join(filter(None, [self.preamble, *self.of.values()])) + "\n"

    def _provide(self, code: str) -> None:
        wanted = _uses(ast.parse(code)) - self.of.keys()
        for node in self._body:
            bound = facts_of(node, ()).binds
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            if bound & wanted and (node not in self._kept or is_import):
                self._kept[node] = self._import(node, wanted) if is_import else self._support(node, bound)
                if not is_import:
                    self._provide(self._kept[node])

    def _import(self, node: ast.stmt, wanted: set[str]) -> str:
        """Only the names that are needed, since the others would hint at the method."""
        assert isinstance(node, ast.Import | ast.ImportFrom)
        if node in self._kept:
            wanted = wanted | facts_of(ast.parse(self._kept[node]).body[0], ()).binds
        names = [alias for alias in node.names if (alias.asname or alias.name.partition(".")[0]) in wanted]
        if isinstance(node, ast.Import):
            return ast.unparse(ast.Import(names))
        return ast.unparse(ast.ImportFrom(node.module, names, node.level))

    def _support(self, node: ast.stmt, bound: set[str]) -> str:
        if isinstance(node, ast.FunctionDef) and node.name in self._decorators:
            self.whole.append(node)
            return self._text(node)
        if isinstance(node, _Definition):
            return self._stub(node)
        # A value that the reference's own code computes would give that code away.
        if any(isinstance(other, _Definition) and other.name in _uses(node) - self.given for other in self._body):
            return " = ".join([*sorted(bound), "..."])
        return self._text(node)

    def _text(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[syntax.first_line(node) - 1 : node.end_lineno])

    def _stub(self, node: _Definition) -> str:
        if node.lineno in self._given:
            self.whole.append(node)
            return self._text(node)
        indent = " " * node.col_offset
        head = [f"{indent}@{ast.unparse(decorator)}" for decorator in node.decorator_list]
        if isinstance(node, ast.ClassDef):
            bases = ", ".join(ast.unparse(base) for base in (*node.bases, *node.keywords))
            head.append(f"{indent}class {node.name}({bases}):" if bases else f"{indent}class {node.name}:")
        else:
            returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            head.append(f"{indent}def {node.name}({ast.unparse(node.args)}){returns}:")
        if ast.get_docstring(node):
            head += self._lines[node.body[0].lineno - 1 : node.body[0].end_lineno]
        if isinstance(node, ast.FunctionDef):
            return "\n".join([*head, f"{indent}    raise NotImplementedError"])
        methods = [child for child in node.body if isinstance(child, ast.FunctionDef)]
        methods = [method for method in methods if _is_public(method) or method.lineno in self._given]
        fields = "\n".join(f"{indent}    {ast.unparse(field)}" for field in _fields(node, methods))
        members = [*filter(None, [fields]), *map(self._stub, methods)]
        return "\n\n".join(["\n".join(head), *(members or [f"{indent}    pass"])])


def _is_emptied(node: ast.stmt, text: str) -> bool:
    return isinstance(node, _Definition) or text.endswith(" = ...")


def _is_public(method: ast.FunctionDef) -> bool:
    is_special = method.name.endswith("__") and bool(ast.get_docstring(method))
    return is_special or not method.name.startswith("_") or method.name in ("__init__", "__call__")


def _fields(node: ast.ClassDef, methods: list[ast.FunctionDef]) -> Iterable[ast.stmt]:
    """Annotated fields, which make a dataclass's signature, and the constants that the methods' signatures name."""
    named = {name for method in methods for name in _uses(method.args)}
    for child in node.body:
        if isinstance(child, ast.AnnAssign) or (isinstance(child, ast.Assign) and facts_of(child, ()).binds & named):
            yield child


def _uses(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
