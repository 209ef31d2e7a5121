"""Each test breaks a copy of the toy course in one way, and expects that finding."""

import re

import pytest
from support import SOLUTION, autograder

from autograder.authoring.bench import Bench
from autograder.authoring.leaks import find_leaks
from autograder.authoring.verify import other_seed, verify
from autograder.export.build import build
from autograder.export.student_zip import student_files
from autograder.marking.course_marker import CourseMarker
from autograder.protocol import wire
from autograder.source.stubs import Stubs

MISTAKES, HIDDEN = "reference/toy/mistakes.py", "assignments/toy/test_hidden.py"


def add(course, name, text):
    path = course.root / name
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(f"\n{text}\n")


def findings(course, **options):
    master = course.master("toy")
    build(master, course.root / "dist")
    return [str(finding).split("\n")[0] for finding in verify(master, **options).findings]


def test_each_kind_of_wrong_mark_is_found(course):
    add(course, "reference/toy/right/rounds.py", SOLUTION + "def double(x): return np.round(2 * x)")
    add(course, MISTAKES, "@mistake(of='double', hint='a')\ndef long_only(x): return 2 * x[:99]")
    add(course, MISTAKES, "@mistake(of='double', hint='b')\ndef twin(x): return x * x")
    add(course, HIDDEN, "@question('total_stability', needs='total')\ndef test_huge(expect): expect.total([1e300])")
    for name, body in (("clipped", "min(sum(x), 1e9)"), ("always_wrong", "-1")):
        add(course, MISTAKES, f"@mistake(of='total_stability', hint='{name}')\ndef {name}(x): return {body}")
    assert findings(course) == [
        "right work marked down: right/rounds.py fails test_hidden.py::test_double_any_length[4] of double.",
        "mistake missed: long_only earns 3 of 3 points in double; add a test that it fails.",
        "wrong hint: twin does not get its own hint in test_public.py::test_double.",
        "mistake in the wrong question: always_wrong fails test_public.py::test_total of total.",
    ]


def test_points_for_a_blank_and_a_test_that_needs_the_course_are_found(course):
    swallows = "def test_any(student):\n    try: student.total([1])\n    except BaseException: pass"
    add(course, HIDDEN, f"@question('total')\n{swallows}")
    reads = "def test_note(expect): expect.double(np.loadtxt(__file__.replace('test_public.py', 'note.txt')))"
    add(course, "assignments/toy/test_public.py", f"@question('double')\n{reads}")
    add(course, "assignments/toy/note.txt", "1 2 3")
    assert findings(course) == [
        "right work marked down: solution.py fails `check` in the student zip.",
        "points for nothing: The blank toy.py earns 0.6667 of 2 points in total.",
        "points for nothing: The blank toy.ipynb earns 0.6667 of 2 points in total.",
    ]


def test_the_command_reports_stale_templates_and_broken_assignments(course):
    add(course, "assignments/bare/assignment.toml", 'title = "No tests"')
    run = autograder("verify", "--course", course.root)
    assert run.returncode == 1
    assert "bare: 1 finding\n  broken assignment:" in run.stdout
    assert run.stdout.count("stale template") == 2


@pytest.mark.parametrize(
    "test",
    [
        "def check_one(expect): expect.total([1])",
        "def test_a(expect): expect.total([1])\n@question('total')\ndef test_a(expect): expect.total([2])",
        "def test_a(student): student.total([1]) == 1",
        "def test_a(student): np.allclose(student.total([1]), 1)",
    ],
)
def test_a_check_that_never_counts_is_found(course, test):
    add(course, HIDDEN, f"import numpy as np\n@question('total')\n{test}")
    assert [finding.partition(":")[0] for finding in findings(course)] == ["lost check"]


def test_a_stub_keeps_the_special_methods_that_are_documented():
    source = "class A:\n    def __len__(self):\n        'How many.'\n        return 1\n    def __repr__(self): ..."
    assert re.findall(r"__\w+", Stubs(source, ["A"]).script) == ["__len__"]


def test_other_seeds_find_luck_of_both_kinds(course):
    add(course, HIDDEN, "@question('total')\ndef test_one(expect, rng): expect.total(rng.normal(size=1) / 9 + 1e5)")
    (lucky,) = CourseMarker.record(course.master("toy")).recording.questions[1].cases[-1].answers
    only_this = f"x[0] == {wire.decode(lucky.value)!r}"
    right = f"def total(x): return sum(x) if len(x) > 1 or {only_this} else 0"
    add(course, "reference/toy/right/lucky.py", SOLUTION + right)
    add(course, MISTAKES, f"@mistake(of='total', hint='c')\ndef unlucky(x): return 0 if {only_this} else sum(x)")
    seed = other_seed(course.master("toy"), 0)
    assert findings(course, seeds=1) == [
        f"right work marked down under seed {seed}: right/lucky.py fails test_hidden.py::test_one of total.",
        f"mistake missed under seed {seed}: unlucky earns 2 of 2 points in total; add a test that it fails.",
    ]


COSTS = """
def values(rng, n): return (rng.normal(size=n),)
@question("double_time", needs="double")
def test_time(cost): cost.double(values).grows_at_most("n")
@question("double_memory", needs="double")
def test_memory(cost): cost.double(values, n=(32, 128, 512)).memory_grows_at_most("n")
"""
SLOW = """
import numpy as np
@mistake(of="double_time", hint="")
def rescans(x): return [2 * v + 0 * x.sum() for v in x]
@mistake(of="double_time", hint="")
@mistake(of="double_memory", hint="")
def declared(x): return np.diag(x) @ np.full(len(x), 2)
@mistake(of="double_time", hint="")
def undeclared(x): return declared(x)
@mistake(of="double_time", hint="")
def fast(x): return x + x
@mistake(of="double_time", hint="", earns=0.5)
def hopeful(x): return rescans(x)
@mistake(of="double_time", hint="")
@mistake(of="double_memory", hint="")
def wrong_when_long(x): return 2 * x[:20]
"""


def test_a_slow_solution_loses_just_what_is_declared(course):
    add(course, HIDDEN, COSTS)
    add(course, MISTAKES, SLOW)
    misplaced = "mistake in the wrong question"
    assert findings(course) == [
        f"{misplaced}: undeclared fails test_hidden.py::test_memory of double_memory.",
        "mistake missed: fast earns 1 of 1 points in double_time, and should earn 0.",
        "slow work marked too low: hopeful earns 0 of 1 points in double_time, and should earn 0.5.",
        f"{misplaced}: wrong_when_long fails test_hidden.py::test_memory for another cause than its cost.",
        f"{misplaced}: wrong_when_long fails test_hidden.py::test_time for another cause than its cost.",
    ]


@pytest.mark.parametrize(
    ("name", "text", "leak"),
    [
        ("helpers.py", "def judge(values):\n    return 2 * np.asarray(values)", "the body of double"),
        ("handout.md", "```python\ndef f(v):\n    return float(np.sum(v))\n```", "the body of total"),
        ("test_public.py", "# return 2*np.asarray(x)", "the body of double"),
        ("assignment.toml", "# the toy course's secret", "the secret seed"),
        ("helpers.py", "# def test_double_any_length(expect, rng, n):", "the hidden test test_double_any_length"),
        ("handout.md", "\n".join(f"{n},{n * 1101}" for n in range(9)), "held-out rows of 'prices'"),
    ],
)
def test_leaks_are_found(course, name, text, leak):
    add(course, f"assignments/toy/{name}", text)
    master = course.master("toy")
    marker = CourseMarker.record(master)
    found = [finding.text for finding in find_leaks(Bench(master, marker), student_files(master, marker))]
    assert any(f"{name} holds {leak}" in text for text in found), found


def test_a_zip_with_the_graders_files_leaks(course, toy):
    master = course.master("toy")
    bench, files = Bench(master, toy), student_files(master, toy)
    assert find_leaks(bench, files) == []
    files |= {f"checks/{name}": content for name, content in toy.bundle(hidden=True).items()}
    assert {finding.text for finding in find_leaks(bench, files)} >= {
        "checks/test_hidden.py is a private file.",
        "checks/recording.bin holds the answers to hidden tests.",
        "checks/recording.bin holds the seed of a hidden test.",
        "checks/recording.bin holds held-out rows of 'prices'.",
    }
