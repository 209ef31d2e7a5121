"""Searches the student zip for what students must not have."""

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import PurePosixPath

from autograder import ENGINE
from autograder.authoring.bench import Bench, Finding
from autograder.files.archives import Files
from autograder.files.course import CHECKS
from autograder.marking.course_marker import RECORDING
from autograder.marking.exchange import is_data
from autograder.marking.recording import Recording
from autograder.marking.session import HIDDEN_TESTS
from autograder.protocol import wire
from autograder.source import syntax
from autograder.source.facts import facts_of
from autograder.source.reading import parse_file
from autograder.source.stubs import Stubs

_PRIVATE_FILES = ("solution.py", "mistakes.py", "seed.txt", "rubric.toml", HIDDEN_TESTS)
_FENCE = re.compile(r"^```.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
_KEEP_THE_VALUE = ("as_choice", "as_choices", "as_number", "round", "float", "int", "set", "sorted", "list", "approx")
_SMALLEST_BODY = 6  # expressions; anyone might write a shorter one
_COPIED_SHARE = 0.8


def find_leaks(bench: Bench, files: Files) -> list[Finding]:
    leaks = [f"{name} is a private file." for name in files if PurePosixPath(name).name in _PRIVATE_FILES]
    shipped = Recording.decode(files[f"{CHECKS}/{RECORDING}"])
    if any(case.hidden for question in shipped.questions for case in question.cases):
        leaks.append(f"{CHECKS}/{RECORDING} holds the answers to hidden tests.")
    leaks += _given_away(bench, files)
    secrets, bodies, rows = dict(_secrets(bench)), dict(_bodies(bench)), _held_out_rows(bench)
    for name, content in files.items():
        if name.startswith(f"{ENGINE.name}/"):
            continue  # the engine knows no assignment
        text = _squeezed(content)
        found = [what for secret, what in secrets.items() if secret in text]
        blocks = [set(_shapes(block)) for block in _blocks(name, content)]
        for what, body in bodies.items():
            if _squeezed(ast.unparse(ast.Module(body, [])).encode()) in text or _is_copied(body, blocks):
                found.append(what)
        lines = set(map(bytes.strip, content.splitlines()))
        found += [f"held-out rows of '{table}'" for table, held_out in rows.items() if held_out & lines]
        leaks += [f"{name} holds {what}." for what in dict.fromkeys(found)]
    return [Finding("leak", leak) for leak in leaks]


def shown_variables(recording: Recording, hidden: bool) -> list[str]:
    """Those whose value the public tests compare, or the hidden ones."""
    answers = (
        a for question in recording.questions for case in question.cases if case.hidden == hidden for a in case.answers
    )
    compared = {a.call.name for a in answers if a.compared and a.call.is_global and is_data(wire.decode(a.value))}
    return [name for name in recording.variables if name in compared]


def _given_away(bench: Bench, files: Files) -> Iterator[str]:
    """A variable's value is the whole answer, so it can be copied from wherever it stands."""
    recording = bench.marker.recording
    for name in {*shown_variables(recording, hidden=False)}.intersection(shown_variables(recording, hidden=True)):
        yield f"A public test ships the value of `{name}`, which a hidden test asks for. Check its form with `student`."
    assignments = {
        _squeezed(ast.unparse(node).encode()): name
        for source in bench.master.sources.values()
        for node in ast.parse(source).body
        for name in facts_of(node, ()).binds.intersection(recording.variables)
    }
    for file, content in files.items():
        if file.endswith((".md", ".py")) and not file.startswith(f"{ENGINE.name}/"):
            pieces = {_squeezed(piece.partition(b"#")[0]) for piece in re.split(rb"[`\n]", content)}
            names = [name for text, name in assignments.items() if text in pieces]
            sources = [content] if file.endswith(".py") else re.split(rb"[`\n]", content)
            asking = (source.strip() for source in sources if b"variable" in source)
            names += [name for source in asking for name in _equated(source) if name in recording.variables]
            yield from (f"{file} holds the value of `{name}`." for name in dict.fromkeys(names))


def _equated(source: bytes) -> Iterator[str]:
    """The variables that a test holds up against a value that is written out."""
    statements = syntax.whole_statements(source.decode(errors="replace"))
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case (
                ast.Compare(left, [ast.Eq()], [right])
                | ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)])
                | ast.Call(ast.Attribute(_, "isclose" | "allclose" | "array_equal"), [left, right, *_])
            ):
                for one, other in permutations(map(_unwrapped, (left, right))):
                    match one:
                        case ast.Call(ast.Attribute(_, "variable"), [ast.Constant(str(name))]):
                            if not any(isinstance(part, ast.Name) for part in ast.walk(other)):
                                yield name


def _unwrapped(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Call) and node.args and ast.unparse(node.func).endswith(_KEEP_THE_VALUE):
        node = node.args[0]
    return node


def _secrets(bench: Bench) -> Iterator[tuple[bytes, str]]:
    yield _squeezed(bench.master.course.seed.encode()), "the secret seed"
    cases = [case for question in bench.questions for case in question.cases]
    tests = bench.marker.tests
    public = {tests[case.id].originalname for case in cases if not case.hidden}
    for case in cases:
        if case.hidden:
            yield case.seed.encode(), "the seed of a hidden test"
            if (name := tests[case.id].originalname) not in public:
                yield f"def{name}(".encode(), f"the hidden test {name}"


def _held_out_rows(bench: Bench) -> dict[str, set[bytes]]:
    """A row that the public part repeats is no secret."""
    datasets = bench.marker.recording.datasets
    return {name: set(t.held_out.splitlines()) - set(t.public.splitlines()) for name, t in datasets.items()}


def _bodies(bench: Bench) -> Iterator[tuple[str, list[ast.stmt]]]:
    recording = bench.marker.recording
    for file, source in bench.master.sources.items():
        tree = ast.parse(source)
        given = Stubs(source, recording.names).whole
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                what, body = f"the body of {node.name}", node.body[1:] if ast.get_docstring(node) else node.body
            elif (
                isinstance(node, ast.Assign)
                and node in tree.body
                and (names := facts_of(node, ()).binds.intersection(recording.variables))
            ):
                what, body = f"the code of {min(names)}", [node]
            else:
                continue
            is_given = any(whole.lineno <= node.lineno <= (whole.end_lineno or 0) for whole in given)
            if not is_given and sum(_shapes(body).values()) >= _SMALLEST_BODY:
                yield f"{what} ({file}, line {node.lineno})", body


def _blocks(name: str, content: bytes) -> Iterator[list[ast.stmt]]:
    """Each function, cell and fenced example in a file."""
    sources = []
    if name.endswith((".py", ".ipynb")):
        sources = [*parse_file(name, content).code.values()]
    elif name.endswith(".md"):
        sources = _FENCE.findall(content.decode(errors="replace"))
    for source in sources:
        statements = syntax.whole_statements(source)
        yield [node for node in statements if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
        yield from (n.body for node in statements for n in ast.walk(node) if isinstance(n, ast.FunctionDef))


def _is_copied(body: list[ast.stmt], blocks: list[set[str]]) -> bool:
    shapes = _shapes(body)
    enough = _COPIED_SHARE * sum(shapes.values())
    return any(sum(size for shape, size in shapes.items() if shape in block) >= enough for block in blocks)


def _shapes(body: list[ast.stmt]) -> dict[str, int]:
    """Each simple statement without the author's choice of names, and the number of its expressions."""
    shapes = {}
    for statement in (node for top in body for node in ast.walk(top) if isinstance(node, ast.stmt)):
        if not hasattr(statement, "body"):
            statement = copy.deepcopy(statement)
            expressions = [node for node in ast.walk(statement) if isinstance(node, ast.expr)]
            for node in expressions:
                if isinstance(node, ast.Name) and node.id not in vars(builtins):
                    node.id = "_"
            shapes[ast.dump(statement)] = len(expressions)
    return shapes


def _squeezed(text: bytes) -> bytes:
    return b"".join(text.split()).replace(b'"', b"'")
