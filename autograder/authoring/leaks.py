"""Searches the student zip for what students must not have."""

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder import ENGINE
from autograder.authoring.bench import Bench, Finding
from autograder.files.archives import Files
from autograder.files.course import CHECKS
from autograder.marking.course_marker import RECORDING
from autograder.marking.recording import Recording
from autograder.marking.session import HIDDEN_TESTS
from autograder.source import syntax
from autograder.source.reading import parse_file
from autograder.source.stubs import Stubs

_PRIVATE_FILES = ("solution.py", "mistakes.py", "seed.txt", "rubric.toml", HIDDEN_TESTS)
_FENCE = re.compile(r"^```.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
_SMALLEST_BODY = 6  # expressions; anyone might write a shorter one
_COPIED_SHARE = 0.8


def find_leaks(bench: Bench, files: Files) -> list[Finding]:
    leaks = [f"{name} is a private file." for name in files if PurePosixPath(name).name in _PRIVATE_FILES]
    shipped = Recording.decode(files[f"{CHECKS}/{RECORDING}"])
    if any(case.hidden for question in shipped.questions for case in question.cases):
        leaks.append(f"{CHECKS}/{RECORDING} holds the answers to hidden tests.")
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
    given = Stubs(bench.master.solution, bench.marker.recording.names).whole
    for node in ast.walk(ast.parse(bench.master.solution)):
        if isinstance(node, ast.FunctionDef) and not any(g.lineno <= node.lineno <= (g.end_lineno or 0) for g in given):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            if sum(_shapes(body).values()) >= _SMALLEST_BODY:
                yield f"the body of {node.name} (solution.py, line {node.lineno})", body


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
