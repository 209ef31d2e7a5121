"""What a top-level statement does, as far as its text shows."""

import ast
import functools
import importlib.util
import sys
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.source.nodes import children_of, walk

FILES = "<files>"
_ANYTHING = frozenset("exec eval globals locals vars setattr delattr __import__ __dict__ modules".split())
_WRITES = ("open", "save", "to_csv", "to_pickle", "to_json", "dump", "write", "mkdir", "makedirs", "copy")
_READS = ("open", "read", "load", "genfromtxt", "fromfile", "import_module")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_SILENT = (ast.Constant, ast.operator, ast.cmpop, ast.unaryop)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Facts:
    """What a statement does to global names, counting the bodies of the functions that it defines."""

    binds: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """Assigned through `global`, an attribute or an index."""
    receivers: set[str] = field(default_factory=set)
    """Had a method called, which may change them."""
    handed_on: set[str] = field(default_factory=set)
    """Used other than by a call. A class can then be changed under another name."""
    classes: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    dynamic: bool = False
    """Reaches names in a way that cannot be read off the text."""
    aliases: dict[str, str] = field(default_factory=dict)
    """What each imported name stands for."""
    chains: set[str] = field(default_factory=set)
    """Each name that is read, with the attributes that follow it: `np.random.seed`."""
    assigned: set[str] = field(default_factory=set)
    """The chains that are assigned into."""
    bare_call: str = ""
    """The chain that the statement calls, if it does nothing else."""
    bases: set[str] = field(default_factory=set)
    computes: bool = False
    """Makes a call now, other than in a decorator."""
    passive: bool = False
    """Only defines: it runs none of the student's code, and what it binds has no state."""


def facts_of(statement: ast.stmt, local_modules: Collection[str]) -> Facts:
    facts = Facts()
    _read_scope([statement], facts, frozenset(), top=True)
    facts.computes = _computes(statement)
    packages = {module.partition(".")[0] for module in facts.modules}
    local = any(package in local_modules or not _is_installed(package) for package in packages)
    if local:
        facts.uses.add(FILES)
    match statement:
        case ast.Expr(ast.Call(func=callee)):
            facts.bare_call = _chain(callee)
        case ast.Assign([ast.Name(name)], ast.Name() | ast.Attribute() as value):
            facts.aliases[name] = _chain(value)
        case ast.Import() | ast.ImportFrom():
            facts.passive = not local
        case ast.FunctionDef(decorator_list=[], args=arguments):
            defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
            facts.passive = not any(isinstance(n, ast.Call) for d in defaults for n in walk(d))
        case ast.ClassDef(decorator_list=[], body=body):
            facts.passive = all(isinstance(n, ast.FunctionDef | ast.Pass) or _is_constant(n) for n in body)
        case _:
            facts.passive = _is_constant(statement)
    return facts


@functools.cache
def _is_installed(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _computes(node: ast.AST) -> bool:
    match node:
        case ast.ClassDef(body=body):
            return any(map(_computes, body))
        case ast.FunctionDef(args=arguments):
            node = arguments
    return any(isinstance(part, ast.Call) for part in walk(node))


def _is_constant(statement: ast.stmt) -> bool:
    """A docstring, or plain names bound to arithmetic on literals."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return False
    parts = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Tuple, ast.Load)
    targets = getattr(statement, "targets", [statement.target] if isinstance(statement, ast.AnnAssign) else [])
    return all(isinstance(target, ast.Name) for target in targets) and (
        statement.value is None or all(isinstance(node, parts) for node in walk(statement.value))
    )


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _chain(node: ast.AST) -> str:
    """As in `a.b.c`, whatever is called or indexed along the way. It starts with a dot if there is no name."""
    parts = []
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([getattr(node, "id", ""), *reversed(parts)])


def _read_scope(body: list[ast.AST], facts: Facts, outer: frozenset[str], top: bool, shadows: bool = False) -> None:
    """Adds what `body` does to `facts`. `outer` holds the locals of the functions around it."""
    here = Facts()
    declared: set[str] = set()
    inner: list[tuple[list[ast.AST], bool]] = []
    pending = list(body)
    while pending:
        node = pending.pop()
        if type(node) is ast.Name:  # nearly half of all nodes
            _read_name(node, here, facts)
            continue
        if isinstance(node, _SILENT):
            continue
        children = children_of(node)
        if isinstance(node, _SCOPES):
            here.binds.add(getattr(node, "name", ""))
            inside: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
            within = set(inside)
            children = [child for child in children if child not in within]
            if not isinstance(node, ast.ClassDef):
                parameters = (n for n in children_of(node.args) if isinstance(n, ast.arg))
                inside += [ast.Name(parameter.arg, ast.Store()) for parameter in parameters]
            inner.append((inside, not isinstance(node, ast.ClassDef)))
        elif isinstance(node, _COMPREHENSIONS):
            here.binds |= {n.target.id for n in walk(node) if isinstance(n, ast.NamedExpr)}
            inner.append((children, True))
            children = [node.generators[0].iter]
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        else:
            _read_node(node, here, facts)
        if isinstance(node, ast.ClassDef):
            facts.classes.add(node.name)
            facts.bases.update(map(_root, node.bases))
        if names := [child for child in children if type(child) is ast.Name]:
            harmless = set(_only_named(node))
            here.handed_on.update(name.id for name in names if name not in harmless)
        pending += children

    local = outer | (here.binds - declared if shadows else set())
    if top:
        facts.binds |= here.binds - {""}
    facts.uses |= here.uses - local
    facts.changes |= ((here.changes - local) | (here.binds & declared)) - {""}
    facts.receivers |= here.receivers - local
    facts.handed_on |= here.handed_on - local
    # A function's own imports are local names too.
    own = local - facts.aliases.keys()
    facts.chains |= {chain for chain in here.chains if chain.partition(".")[0] not in own}
    facts.assigned |= {chain for chain in here.assigned if chain.partition(".")[0] not in own}
    for inside, is_function in inner:
        _read_scope(inside, facts, local, top=False, shadows=is_function)


def _only_named(node: ast.AST) -> list[ast.expr]:
    """The children that cannot end up under another name."""
    match node:
        case ast.Call(func=ast.Name("isinstance"), args=arguments):
            return arguments
        case ast.Call(func=callee):
            return [callee]
        case ast.ClassDef(bases=bases):
            return bases
    return []


def _read_name(node: ast.Name, scope: Facts, facts: Facts) -> None:
    if isinstance(node.ctx, ast.Load):
        scope.uses.add(node.id)
        scope.chains.add(node.id)
        facts.dynamic |= node.id in _ANYTHING
    else:
        scope.binds.add(node.id)


def _read_node(node: ast.AST, scope: Facts, facts: Facts) -> None:
    match node:
        case ast.Attribute() | ast.Subscript():
            if not isinstance(node.ctx, ast.Load):
                scope.changes.add(_root(node))
                scope.assigned.add(_chain(node))
            attribute = getattr(node, "attr", "")
            facts.dynamic |= attribute in ("__dict__", "modules", "__globals__")
            if attribute:
                scope.chains.add(_chain(node))
        case ast.Call(func=callee):
            name = getattr(callee, "id", getattr(callee, "attr", ""))
            if isinstance(callee, ast.Attribute):
                scope.receivers.add(_root(callee))
            if name.startswith(_WRITES) and name != "savefig":
                facts.changes.add(FILES)
            if name.startswith(_READS):
                facts.uses.add(FILES)
        case ast.Import(names=names):
            scope.binds |= {alias.asname or alias.name.partition(".")[0] for alias in names}
            facts.modules |= {alias.name for alias in names}
            for alias in names:
                package = alias.name.partition(".")[0]
                facts.aliases[alias.asname or package] = alias.name if alias.asname else package
        case ast.ImportFrom(module=module, names=names):
            scope.binds |= {alias.asname or alias.name for alias in names}
            facts.modules |= {f"{module}.{alias.name}".removesuffix(".*") for alias in names}
            facts.aliases |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in names}
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            scope.binds.add(name)
        case ast.AugAssign(target=ast.Name(id=name)):
            scope.uses.add(name)
