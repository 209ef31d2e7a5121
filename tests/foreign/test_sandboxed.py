"""Where grading in the sandbox differs from otter's own runner."""

import json

import numpy as np
import pytest
from otter_support import GRADER, bundle, cells, mark, ok, raising, true
from support import scores

from autograder.files.archives import write_zip
from autograder.foreign import LIMITS
from autograder.foreign.otter.marker import OtterMarker
from autograder.model.assignment import Limits
from autograder.sandbox.host import Sandbox
from autograder.worker.kernel.numpy_reprs import as_numpy_1

SHORT = Limits(seconds=0.3, load_seconds=0.6)
FAULTS = ["while True: pass", "import time; time.sleep(99)", "import os; os._exit(0)", "import os; os.abort()"]


@pytest.mark.parametrize("fault", [*FAULTS, "raise SystemExit", "raise KeyboardInterrupt"])
@pytest.mark.parametrize("inline", ["", "grader.check('q1')"])
def test_a_fault_costs_one_case(sandbox, tmp_path, fault, inline):
    tests = {"q1": raising("q1", ("", "", "pass"), ("", "f", "f()"), ("", "", "pass")), "q2": true("q2", "later")}
    work = cells(GRADER, f"def f():\n    {fault}", f"{inline}\nlater = 1")
    result = mark(sandbox, bundle(tmp_path, tests), work, SHORT)
    assert [not case.failure for q in result.questions for case in q.cases] == [True, False, True, True]
    assert "Unlike otter: a hang or crash" in result.notes[-1]
    assert result.status == "ok"


@pytest.mark.parametrize("fault", [*FAULTS, "while True: grader.check('q2')"])
def test_a_faulty_statement_is_left_out(sandbox, tmp_path, fault):
    zip_path = bundle(tmp_path, {"q1": true("q1", "before and after"), "q2": true("q2", "1")})
    result = mark(sandbox, zip_path, {"hw.py": f"{GRADER}\nbefore = 1\n{fault}\nafter = 1"}, SHORT)
    assert result.score == 2
    assert "A statement in hw.py" in result.notes[0]


def test_our_own_time_limit_asks_for_review(sandbox, tmp_path):
    limits = Limits(seconds=LIMITS.seconds, load_seconds=0.3)
    result = mark(sandbox, bundle(tmp_path, {"q1": true("q1", "x")}), cells("x = sum(iter(int, 1))"), limits)
    assert "--seconds allows more" in result.review[0]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("!make data", "`make data` was not run"),
        ("found = !ls", "`ls` was not run"),
        ("!cat a > b", "`cat a > b` was not run"),
        ("%%bash\ntrue", "start a process"),
        ("import subprocess\ntry: subprocess.run('true')\nexcept OSError: pass", "start a process"),
        ("import not_installed_here", "No module named 'not_installed_here'"),
        ("bytearray(2**33)", "MemoryError"),
    ],
)
def test_what_the_sandbox_denied_is_flagged_only_if_points_were_lost(sandbox, tmp_path, cell, reason):
    zip_path = bundle(tmp_path, {"q1": true("q1", "x == 1")})
    assert reason in mark(sandbox, zip_path, cells(cell, "x = 2")).review[0]
    assert mark(sandbox, zip_path, cells(cell, "x = 1")).status == "ok"


@pytest.mark.parametrize(
    "line",
    [
        "!unzip -oq data.zip -d out",
        "!unzip -d out data.zip > /dev/null",
        "!unzip data.zip && mkdir out && mv *.txt out",
    ],
)
def test_harmless_shell_lines(sandbox, tmp_path, line):
    tests = {"q1": true("q1", "open('out/a.txt').read() == 'a'"), "q2": true("q2", "0")}
    zip_path = bundle(tmp_path, tests, {"data.zip": write_zip({"a.txt": b"a"})})
    result = mark(sandbox, zip_path, cells("%pip install -q numpy", "!pip install 'numpy>=1'", "%ls", line))
    assert (result.score, result.notes, result.review) == (1, [], [])


def test_tests_are_not_on_disk_nor_in_memory_before_they_are_due(sandbox, tmp_path):
    look = (
        "import gc, pathlib\nword = 'SEC' + 'RET'\n"
        "on_disk = [p for p in pathlib.Path('..').rglob('*') if p.is_file() and word in p.read_text()]\n"
        "held = [s for o in gc.get_objects() for s in gc.get_referents(o) if type(s) is str and word + '!' in s[2:]]"
    )
    zip_path = bundle(tmp_path, {"q1": true("q1", "not on_disk and not held and 'SECRET!'")}, {"a.txt": "a"})
    for _ in range(2):  # the second student follows one whose worker held the test
        assert mark(sandbox, zip_path, cells(look)).score == 1


@pytest.mark.parametrize("show_hidden", [False, True])
def test_what_a_student_learns_of_a_hidden_case(sandbox, tmp_path, show_hidden):
    secret = {"code": ">>> f('SECRET')\n1", "failure_message": "SECRET hint"}
    passing = {"code": ">>> 1\n1", "success_message": "SECRET praise"}
    zip_path = bundle(tmp_path, {"q1": ok("q1", ">>> f(2)\n1", secret, passing)}, show_hidden=show_hidden)
    work = cells(GRADER, "def f(x): raise ValueError(x)", "raise ValueError(vars(grader.check('q1')))")
    shown = mark(sandbox, zip_path, work).for_student()
    assert "ValueError: 2" in shown.questions[0].cases[0].failure.message
    assert "SECRET" not in repr(shown.notes)
    assert ("SECRET" in repr(shown)) == show_hidden
    document = OtterMarker(zip_path).results_json(shown)
    assert (b"SECRET" in document) == show_hidden
    assert json.loads(document)["tests"][1]["visibility"] == ("after_published" if show_hidden else "hidden")


def test_leaving_the_layout_out_changes_nothing_that_is_read(sandbox, tmp_path):
    plots = [
        "import numpy as np, pandas as pd, seaborn as sns, matplotlib.pyplot as plt\n"
        "d = pd.DataFrame({'a': np.arange(9.0), 'b': np.arange(9.0) ** 2, 'c': list('xyz') * 3})",
        "grid = sns.relplot(d, x='a', y='b', hue='c')",
        "heat = sns.heatmap(d[['a', 'b']], annot=True)\nplt.tight_layout()\nplt.savefig('heat.png')",
        "seen = [(a.get_xlim(), a.get_ylim(), a.get_xlabel(), [t.get_text() for t in a.texts],"
        " a.collections[0].get_facecolors().sum()) for a in (grid.ax, heat)]",
    ]
    zip_path = bundle(tmp_path, {"q1": ok("q1", ">>> seen, len(open('heat.png', 'rb').read()) > 5000")})
    left_out, done = (mark(sandbox, zip_path, cells(*plots, extra)) for extra in ("", "heat.get_position()"))
    assert left_out == done
    assert left_out.questions[0].cases[0].failure.got.endswith("True)")


def test_bad_maths_in_a_label_still_stops_its_cell(sandbox, tmp_path):
    work = cells("import matplotlib.pyplot as plt\nplt.title('$x^$')\nplt.tight_layout()\nx = 1")
    assert "ValueError" in mark(sandbox, bundle(tmp_path, {"q1": true("q1", "x")}), work).notes[0]


def test_feedback_names_the_first_failed_example(sandbox, tmp_path):
    cases = [">>> 1\n1\n>>> print('a\\n b')\nc\n>>> 2\n3", ">>> None\n1", ">>> 1", ">>> {}['k']"]
    result = mark(sandbox, bundle(tmp_path, {"q1": ok("q1", *cases)}), cells())
    assert [(c.failure.call, c.failure.expected, c.failure.got) for c in result.questions[0].cases] == [
        ("print('a\\n b')", "c", "a\n b"),
        ("None", "1", "nothing"),
        ("1", "nothing", "1"),
        ("{}['k']", "", ""),
    ]
    assert result.questions[0].cases[3].failure.message == "This raised KeyError: 'k'"


@pytest.mark.parametrize("method", ["any", "spawn"])
def test_large_support_files_are_shared_but_each_student_may_change_them(tmp_path, method):
    files = {"big.txt": "x" * 2**17, "small.txt": "s"} | {f"many/{n // 99}/{n}": str(n) for n in range(300)}
    test = true("q1", "linked", "first == ['x', 's', '7']", "[open(n).read() for n in names] == ['mine'] * 3")
    work = cells(
        "import os\nnames = ['big.txt', 'small.txt', 'many/0/7']\nlinked = os.path.islink('big.txt')",
        "first = [open(name).read(1) for name in names]",
        "for name in names:\n    with open(name, 'w') as file:\n        file.write('mine')",
    )
    zip_path = bundle(tmp_path, {"q1": test}, files)
    with Sandbox(method=method) as sandbox:
        assert [mark(sandbox, zip_path, work).passed for _ in range(2)] == [True, True]


def test_the_shared_copy_is_read_only(sandbox, tmp_path):
    zip_path = bundle(tmp_path, {"q1": true("q1", "0")}, {"big.txt": "x" * 2**17})
    result = mark(sandbox, zip_path, cells("import os\nopen(os.readlink('big.txt'), 'w')"))
    assert "PermissionError" in result.notes[0]


def test_whose_files_win(sandbox, tmp_path):
    tests = {
        "file": true("file", "open('a').read() == 'course'"),
        "folder": true("folder", "open('d/a').read() == 'own'"),
    }
    zip_path = bundle(tmp_path, tests, {"a": "course", "d/a": "course"})
    assert scores(mark(sandbox, zip_path, {"hw.py": "pass", "a": "own", "d/a": "own"})) == {"file": 1, "folder": 1}


@pytest.mark.parametrize(
    "value",
    [np.True_, np.float64(1.5), np.float32("nan"), np.int8(-3), np.uint64(3), np.str_("it's (so)"), np.bytes_(b"x"),
     np.complex128(1 - 2j), np.complex64(2j), np.longdouble(0.5), np.datetime64("2020-01-01"), np.arange(3.0)],
)  # fmt: skip
def test_reprs_agree_with_numpys_own_legacy_mode(value):
    with np.printoptions(legacy="1.25"):
        old = repr({"k": [value, value]})
    assert as_numpy_1(repr({"k": [value, value]})) == old


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("open('/content/drive/MyDrive/sales.csv')", "FileNotFoundError"),
        (
            "try: import not_installed_here\nexcept ImportError as e: raise ValueError('no backend') from e",
            "not_installed",
        ),
        ("try: open('/etc/passwd')\nexcept OSError: pass", "tried to open /etc/passwd"),
    ],
)
def test_an_obstacle_is_flagged_however_it_is_worded(sandbox, tmp_path, cell, reason):
    assert reason in mark(sandbox, bundle(tmp_path, {"q1": true("q1", "x")}), cells(cell)).review[0]


@pytest.mark.parametrize("settings", [{}, {"seed": 1}])
def test_an_unseeded_generator_repeats_between_runs_but_not_within_one(sandbox, tmp_path, settings):
    zip_path = bundle(tmp_path, {"shown": ok("shown", ">>> a, b"), "apart": true("apart", "a != b")}, **settings)
    draw = "import numpy, random\n{} = numpy.random.default_rng().random(), random.Random().random()"
    first, second = (mark(sandbox, zip_path, cells(draw.format("a"), draw.format("b"))) for _ in range(2))
    assert first == second and scores(first) == {"apart": 1, "shown": 0}


HIDDEN_TESTS = {
    "doctest": ok("q1", ">>> f(2)\n4", {"code": ">>> f(8642)\n0"}),
    "function": raising("q1", ("", "f", "assert f(2) == 4"), ("hidden=True", "f", "assert f(8642) == 0")),
}
CARRIERS = {
    "a later test": ["seen = []\ndef f(x):\n    seen.append(x)\n    return x * x\ndef g(): return seen"],
    "a later cell": ["def f(x):\n    global last\n    last = x\n    return 4", "grader.check('q1')", "{}[last]"],
    "the stack": [
        "import inspect\ndef f(x):\n"
        "    raise ValueError([getattr(s.frame.f_locals.get('test'), 'source', 0) for s in inspect.stack(0)])"
    ],
}


@pytest.mark.parametrize("test", HIDDEN_TESTS.values(), ids=HIDDEN_TESTS)
@pytest.mark.parametrize("work", CARRIERS.values(), ids=CARRIERS)
def test_a_hidden_input_does_not_come_back(sandbox, tmp_path, test, work):
    tests = {"q1": test, "q2": ok("q2", ">>> g()\n1")}
    exposed = mark(sandbox, bundle(tmp_path, tests, show_hidden=True), cells(GRADER, *work))
    assert "8642" in repr([exposed.notes, [question.cases[0] for question in exposed.questions]])
    result = mark(sandbox, bundle(tmp_path, tests), cells(GRADER, *work))
    assert "8642" not in repr(result.for_student())
    assert scores(result) == scores(exposed)
    assert result.questions[1].cases[0].failure.call == "g()"


def test_totals_are_rounded_alike(sandbox, tmp_path):
    zip_path = bundle(tmp_path, {"q": true("q", *["1"] * 10, points=3), "r": true("r", "1", "0", "0")})
    marker, result = OtterMarker(zip_path), mark(sandbox, zip_path, cells())
    assert result.score == 3.3333
    assert b",3.0,0.3333,3.3333," in marker.class_files({"a": result}.items())["final_grades.csv"]
    assert [test.get("score") for test in json.loads(marker.results_json(result))["tests"]] == [None, 3, 0.3333]
