"""The student's starting code, cut from the reference: signatures and docstrings, and nothing of the method."""

import ast

_GIVEN_IMPORTS = ("numpy", "pandas")
_Definition = ast.FunctionDef | ast.ClassDef


def stub_imports(source: str) -> str:
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.Import)]
    return "\n".join(ast.unparse(node) for node in imports if all(a.name in _GIVEN_IMPORTS for a in node.names))


def stubs(source: str, names: list[str]) -> dict[str, str]:
    """The stub of each name, in the reference's order."""
    lines = source.split("\n")
    nodes = [node for node in ast.parse(source).body if isinstance(node, _Definition) and node.name in names]
    return {node.name: _stub(node, lines) for node in nodes}


def stub_script(source: str, names: list[str]) -> str:
    return "\n\n\n".join(filter(None, [stub_imports(source), *stubs(source, names).values()])) + "\n"


def _stub(node: _Definition, lines: list[str]) -> str:
    indent = " " * node.col_offset
    if isinstance(node, ast.ClassDef):
        head = [f"{indent}class {node.name}:"]
    else:
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        head = [f"{indent}def {node.name}({ast.unparse(node.args)}){returns}:"]
    if ast.get_docstring(node):
        head += lines[node.body[0].lineno - 1 : node.body[0].end_lineno]
    if isinstance(node, ast.FunctionDef):
        return "\n".join([*head, f"{indent}    raise NotImplementedError"])
    methods = [child for child in node.body if isinstance(child, ast.FunctionDef)]
    public = [method for method in methods if method.name[0] != "_" or method.name in ("__init__", "__call__")]
    return "\n\n".join(["\n".join(head), *([_stub(method, lines) for method in public] or ["    pass"])])
