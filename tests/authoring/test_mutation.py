import ast
import re

import pytest
from support import BANK, SOLUTION

from autograder.authoring.bench import Bench
from autograder.authoring.mutants import mutants
from autograder.authoring.mutation import mutate
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError

LOOP = """

def _sum(x):
    s, i = 0.0, 0
    while i < len(x):
        s += max(x[i], x[i])
        i += 1
    return min(s, s)
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a < b", {"a <= b", "a > b"}),
        ("(a + b) * c", {"(a - b) * c", "(a + b) / c"}),
        ("a **= 1", {"a *= 1", "a **= 2", "a **= 0"}),
        ("0 ** a", {"0 * a", "1 ** a", "(-1) ** a"}),
        ("a.min(axis=1)", {"a.max(axis=1)", "a.min(axis=0)", "a.min()"}),
        ("a[:k]", {"a[:k + 1]", "a[:k - 1]"}),
        ("for i in range(n): pass", {"for i in range(n + 1):", "for i in range(n - 1):"}),
        ("-abs(a.T)", {"abs(a.T)", "-a.T", "-abs(a)"}),
        ("raise ValueError(n + 1)", set()),
    ],
)
def test_the_faults_that_are_planted(code, expected):
    assert {mutant.now for mutant in mutants(code)} == expected


def test_only_a_helpers_defaults_are_mutated():
    source = "def given(a=0.5): pass\ndef helper(a=0.5): pass"
    assert [(m.function, m.line, m.now) for m in mutants(source, ["given"])] == [("helper", 2, "def helper(a=1.0):")]


def test_each_mutant_of_a_real_reference_compiles_and_differs_in_one_line():
    source = (BANK.master("knn").reference / "solution.py").read_text()
    lines = ast.unparse(ast.parse(source)).split("\n")
    for mutant in mutants(source):
        compile(mutant.source, "mutant.py", "exec")
        pairs = zip(lines, mutant.source.split("\n"), strict=True)
        assert [(a.strip(), b.strip()) for a, b in pairs if a != b] == [(mutant.was, mutant.now)]


def test_survivors_are_findings_until_they_are_explained(course):
    master = course.master("toy")
    source = SOLUTION.replace("float(np.sum(x))", "_sum(list(x))") + LOOP
    solution, explained = master.reference / "solution.py", master.reference / "equivalent.toml"
    solution.write_text(source)
    bench = Bench(master, CourseMarker.record(master))

    report = mutate(bench)
    assert [re.search(r'line (\d+).*now = "(.*?)"', f.text, re.DOTALL).groups() for f in report.findings] == [
        ("30", "s += min(x[i], x[i])"),
        ("32", "return max(s, s)"),
    ]
    assert re.search(r"[1-9] of them by a limit; survivors: 0 equivalent, 2 unexplained", report.summary[0])

    entry = report.findings[0].text.partition("\n")[2]
    explained.write_text(entry)
    with pytest.raises(UserError, match="reason"):
        mutate(bench)

    entry = entry.replace('reason = ""', 'reason = "Both arguments are the same."\n')
    explained.write_text(entry + entry.replace("min(", "sum("))
    solution.write_text("# Moves every line.\n" + source)
    again = mutate(bench)
    assert [finding.kind for finding in again.findings] == ["mutant survived", "stale equivalent"]
    assert again.summary[0] == report.summary[0].replace("0 equivalent, 2", "1 equivalent, 1")
