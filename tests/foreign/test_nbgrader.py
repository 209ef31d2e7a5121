"""nbgrader's courses, where we are fairer than it is or must say something. test_peers.py has the comparison."""

import pickle
import random
import shutil
from pathlib import Path

import pytest
from nbgrader_support import (
    RIGHT,
    SQUARES,
    answered,
    cell,
    check,
    function,
    graded,
    id_of,
    inserted,
    locked,
    manual,
    notebook,
    place,
    prose,
    released,
    solution,
    without,
    write,
)
from support import autograder

from autograder.batch.foreign_markers import for_nbgrader
from autograder.batch.inputs import find_handins
from autograder.files.archives import read_path, write_zip
from autograder.gradebook.book import Gradebook
from autograder.gradebook.journal import open_journal
from autograder.gradebook.store import open_store
from autograder.gradebook.writings import Writings
from autograder.model.errors import UserError

BLANK = released(SQUARES)
WORK = answered(BLANK, **RIGHT)
FULL = {"small": 2, "limit": 1, "sums": 1.5}


@pytest.fixture
def mark(sandbox, tmp_path):
    def mark(work, source=SQUARES, files=None, **limits):
        write(tmp_path, {"source/ps1/hw.ipynb": source} | (files or {}))
        marker = for_nbgrader(tmp_path / "source/ps1", limits, False).open()
        work = work if isinstance(work, dict) else {"hw.ipynb": work}
        handed = {name: notebook(file) if isinstance(file, list) else file.encode() for name, file in work.items()}
        return marker.mark(sandbox, marker.choose(handed))

    return mark


def scores(result):
    return {question.id: question.score for question in result.questions}


def stripped(cells):
    return [own | {"metadata": {}} for own in cells]


def as_markdown(cells, id):
    return [
        cell(own["source"], "markdown") | {"metadata": own["metadata"]} if id_of(own) == id else own for own in cells
    ]


def copy_of(id, cells=WORK):
    return cells[place(cells, id)]


ACCIDENTS = {
    "a deleted test": without(WORK, "small"),
    "every test deleted": without(WORK, "small", "limit", "sums"),
    "a deleted locked cell": without(WORK, "setup"),
    "an answer typed again": inserted(without(WORK, "squares"), "setup", cell(RIGHT["squares"])),
    "an answer typed again, and its tests deleted": without(
        inserted(without(WORK, "total"), "limit", cell(RIGHT["total"])), "sums"
    ),
    "an answer turned into Markdown": as_markdown(WORK, "squares"),
    "a test turned into Markdown": as_markdown(WORK, "small"),
    "a test copied above its answer": inserted(WORK, "setup", copy_of("small")),
    "a test copied below a change": [*WORK, cell("squares = None"), copy_of("small")],
    "the stub copied below the answer": inserted(WORK, "squares", copy_of("squares", BLANK)),
    "an answer written in a copy of a test": inserted(
        without(WORK, "total"), "limit", copy_of("limit") | {"source": RIGHT["total"]}
    ),
    "an id from another notebook": inserted(WORK, "small", check("other", "assert False")),
    "no metadata at all": stripped(WORK),
    "a warning": answered(
        WORK, squares="import warnings\n" + RIGHT["squares"].replace("ret", "warnings.warn(str(n)); ret")
    ),
    "printing on stderr": answered(
        WORK, total="import sys\ndef total(n):\n    print(n, file=sys.stderr)\n    return 14"
    ),
    "a crash in an experiment": inserted(WORK, "squares", cell("import os\nos._exit(1)")),
    "a renamed notebook": {"Copy of hw (2).ipynb": WORK},
    "the work beside the untouched notebook": {"hw.ipynb": BLANK, "mine.ipynb": WORK},
    "a notebook in a folder": {"ps1/HW.ipynb": WORK, "ps1/scratch.ipynb": [cell("x = 1")]},
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_costs_nothing_that_the_work_earned(mark, accident):
    result = mark(ACCIDENTS[accident])
    assert (scores(result), result.review) == (FULL, [])


def test_no_mix_of_accidents_changes_a_score(mark):
    chance = random.Random(0)
    for round in range(30):
        cells = answered(WORK, total="def total(n):\n    return 0") if round % 2 else WORK
        cells = without(cells, *chance.sample(["setup", "small", "limit", "sums", "why"], chance.randrange(4)))
        cells = [own for own in cells if id_of(own) or chance.random() < 0.7]
        for _ in range(chance.randrange(3)):
            cells.insert(chance.randrange(len(cells)), chance.choice([cell("print(1)"), prose("A note."), cell("")]))
        cells = [own | {"metadata": {}} if chance.random() < 0.4 else own for own in cells]
        assert scores(mark(cells)) == FULL | {"sums": 0 if round % 2 else 1.5}


@pytest.mark.parametrize(
    "trick",
    [
        answered(BLANK, small="pass", limit="1", sums="1.5"),
        without(BLANK, "small", "limit", "sums"),
        [own | {"metadata": own["metadata"] | {"tags": ["skip-execution"]}} for own in BLANK],
        as_markdown(BLANK, "small"),
    ],
)
def test_changing_the_tests_gains_nothing(mark, trick):
    assert mark(trick).score == 0


STACK = [
    solution("stack", "stack = []"),
    check("one", "stack.append(1)\nassert len(stack) == 1"),
    check("two", "assert stack == [1]"),
]


@pytest.mark.parametrize(
    ("tests", "score", "is_flagged"),
    [
        ([STACK[1], STACK[1]], 2, False),
        ([STACK[1], cell(STACK[1]["source"])], 2, False),
        ([cell(STACK[1]["source"] + "  # passes\nprint(stack)")], 2, False),
        ([cell("stack.append(1)\nsize = len(stack)")], 0, True),
    ],
)
def test_a_test_that_changes_state_runs_once(mark, tests, score, is_flagged):
    result = mark([*answered(released(STACK[:1]), stack="stack = []"), *tests, STACK[2]], STACK)
    assert (result.score, bool(result.review)) == (score, is_flagged)


def test_a_hang_costs_only_what_it_touches(mark):
    source = [*SQUARES, check("slow", "kept = 3\ntotal(-1)\nassert total(-1) == 0"), check("later", "assert kept == 3")]
    work = answered(
        released(source), **RIGHT | {"total": "while True: pass\ndef total(n):\n    while n < 0: pass\n    return 14"}
    )
    result = mark(work, source, seconds=0.4, load_seconds=0.4)
    assert (scores(result), result.review) == (FULL | {"slow": 0, "later": 1}, [])
    assert "0.4 s" in result.questions[3].cases[0].feedback()


SPY = """
def squares(n):
    if n > 1000:
        globals()['seen'] = n
        raise ValueError(n)
    return [i * i for i in range(1, n + 1)] if 'seen' not in globals() else 1 / [][seen]
"""


@pytest.mark.parametrize("marks", ["HIDDEN TESTS", "SECRETS"])
def test_hidden_tests_never_reach_the_feedback(tmp_path, marks):
    """With marks that only some other configuration file knows, too."""
    source = [own | {"source": own["source"].replace("HIDDEN TESTS", marks)} for own in SQUARES]
    spy = inserted(answered(WORK, squares=SPY), "sums", cell("raise KeyError(globals().get('seen', 0), In[-4:])"))
    classes = {"spy": spy, "short": answered(WORK, squares="def squares(n):\n    return [1, 4][:n]"), "blank": BLANK}
    write(
        tmp_path, {"source/ps1/hw.ipynb": source} | {f"submitted/{id}/ps1/hw.ipynb": nb for id, nb in classes.items()}
    )
    rows, _ = graded(tmp_path)
    assert {row["autograded"] for row in rows.values()} == {"0"}
    shown = "".join(path.read_text() for path in tmp_path.glob("out/students/*/*"))
    assert not [secret for secret in ("7717", "59552089", "== 14", "One for names", "n terms") if secret in shown]
    assert "assert len(squares(LIMIT)) == 10" in shown
    graded(tmp_path, "--release-hidden")
    assert "59552089" in (tmp_path / "out/students/short/feedback.html").read_text()


def test_the_public_part_of_a_hidden_test_is_explained(mark):
    [case] = mark(answered(WORK, squares="def squares(n):\n    return []")).for_student().questions[0].cases
    assert case.feedback() == "An assertion failed.\ncall:      assert squares(2) == [1, 4]"


CASE = "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(x, 1)\n"


@pytest.mark.parametrize(
    ("test", "score", "doubt"),
    [
        ("import sys\nif x != 1: print('wrong', file=sys.stderr)", 0, ""),
        ("import traceback\ntry: assert x == 1\nexcept AssertionError: traceback.print_exc()", 0, ""),
        ("import sys\nprint('checking', file=sys.stderr)", 2, ""),
        ("import warnings\nif x != 1: warnings.warn('wrong')", 2, "despite text on stderr"),
        (f"{CASE}unittest.main(argv=[''], exit=False)", 0, ""),
        (f"{CASE}unittest.TextTestRunner(verbosity=2).run(T('test'))", 0, ""),
        (f"{CASE.replace('x, 1', 'x, x')}unittest.main(argv=[''], exit=False)", 2, ""),
        (f"{CASE}import sys\nunittest.TextTestRunner(sys.stdout).run(T('test'))", 2, "failures=1"),
        ("import sys\nprint('right' if x == 1 else 'wrong', file=sys.stderr)", 2, "despite text on stderr"),
        ("x == 1", 2, "ended in False"),
        ("import numpy as np\nnp.float64(2 / x)", 2, "ended in np.float64(0.5)"),
        ("import numpy as np\nnp.float64(0.5)", 2, ""),
        ("x", 2, "above its points"),
        ("assert x == 2", 0, "own solution fails t"),
    ],
)
def test_what_a_test_cell_may_have_meant(mark, test, score, doubt):
    source = [solution("x", "x = 1"), check("t", test, points=2)]
    result = mark(answered(released(source), x="x = 4"), source)
    assert result.score == score
    assert doubt in result.review[0] if doubt else not result.review


@pytest.mark.parametrize(
    ("work", "doubt"),
    [
        ({"hw.py": RIGHT["squares"]}, "holds hw.py"),
        ({"hw.ipynb": '{"cells": [{"cell_type": "co'}, "damaged"),
        ({"hw.ipynb": BLANK, "hw.py": RIGHT["squares"]}, "untouched, but hw.py may hold"),
        ({"hw.ipynb": [cell("x = 1")]}, "few of the cells"),
        ({"hw.ipynb": answered(BLANK, squares="pass"), "hw-Copy1.ipynb": WORK}, "hw-Copy1.ipynb may hold work"),
        (
            {"hw.ipynb": answered(BLANK, squares="from util import squares"), "util.py": RIGHT["squares"]},
            "util.py replaced",
        ),
    ],
)
def test_doubtful_work_goes_to_a_person(mark, work, doubt):
    result = mark(work, files={"source/ps1/util.py": "PI = 3"})
    assert result.score == 0 and doubt in " ".join(result.review)


def test_notebooks_are_told_apart_by_their_cells(mark):
    second = [prose("# Cubes"), function("cube", "n", "return n**3"), check("small", "assert cube(2) == 8", points=4)]
    cubes, more = answered(released(second), cube="cube = lambda n: n**3"), {"source/ps1/two.ipynb": second}
    swapped = mark({"two.ipynb": WORK, "hw.ipynb": cubes}, files=more)
    assert (scores(swapped), swapped.review) == ({"hw.small": 2, "limit": 1, "sums": 1.5, "two.small": 4}, [])
    one = mark({"two.ipynb": cubes}, files=more)
    assert (one.score, one.review, one.notes) == (4, [], ["hw.ipynb is not in the submission."])


def test_manual_cells_and_tasks_are_written_questions(tmp_path):
    source = [*SQUARES, prose("Plot it."), manual("comment", "plot(total)", 2, "code"), manual("hours", "2", 0)]
    blank = released(source)
    works = {
        "in_place": inserted(answered(blank, **RIGHT, why="Because.", comment="draw()"), "style", prose("I did.")),
        "below": inserted(blank, "why", prose("Because.")),
        "bare": stripped(answered(blank, why="Because.")),
        "blank": blank,
    }
    write(tmp_path, {"source/ps1/hw.ipynb": source} | {f"submitted/{id}/ps1/hw.ipynb": nb for id, nb in works.items()})
    rows, printed = graded(tmp_path)
    assert rows["blank"]["max_score"] == "10.5" and "not offered for marking: hours" in printed
    with open_store(tmp_path / "out") as store, open_journal(tmp_path / "out") as journal:
        book = Gradebook.recall(journal, store, tmp_path / "out")
        found = {s.id: Writings(book.cohort, store).of(book.key(s)) for s in book.students}
    assert {id: answers["why"].text for id, answers in found.items()} == dict.fromkeys(works, "Because.") | {
        "blank": ""
    }
    assert all(writing.is_blank for writing in found["blank"].values())
    assert (found["in_place"]["comment_manual"].text, found["in_place"]["style"].text) == ("draw()", "I did.")
    assert RIGHT["total"] in [block.text for block in found["in_place"]["style"].elsewhere]
    asked = book.cohort.brief.questions
    assert (asked["why"].prompt, asked["why"].model_answer) == ("Why is the sum cubic?", SQUARES[-2]["source"])
    assert (asked["style"].prompt, asked["style"].model_answer) == ("Write clearly.", "One for names.")


TREE = {
    "source/ps1/hw.ipynb": SQUARES,
    "source/ps2/hw.ipynb": SQUARES,
    "submitted/ada/ps1/hw.ipynb": WORK,
    "submitted/ada/ps1/timestamp.txt": "2031-03-04 16:58:23.948203 America/Los_Angeles",
    "submitted/ada/ps2/hw.ipynb": BLANK,
    "submitted/bo/ps1/hw.ipynb": WORK,
    "submitted/bo/ps1/timestamp.txt": "2031-03-04 23:58:00.000001 UTC\n",
    "submitted/cy/ps2/hw.ipynb": WORK,
}


def test_the_submitted_tree_has_its_timestamps(tmp_path):
    write(tmp_path, TREE | {"submitted/di/ps1/hw.ipynb": WORK, "submitted/di/ps1/timestamp.txt": "soon"})
    rows, _ = graded(tmp_path, "--due", "2031-03-04 23:59 UTC", "--late-penalty", "1/day", "--skip-written")
    assert {id: (row["score"], row["status"]) for id, row in rows.items()} == {
        "ada": ("3.5", "ok"),
        "bo": ("4.5", "ok"),
        "di": ("4.5", "needs_review"),
    }


@pytest.mark.parametrize(
    ("inputs", "students"),
    [
        (["submitted/ada"], ["ada"]),
        (["submitted/ada/ps1"], ["ada"]),
        (["submitted/ada", "submitted/bo/ps1"], ["ada", "bo"]),
        (["submitted.zip"], ["ada", "bo"]),
        (["alone"], ["ada"]),
        (["canvas"], ["11", "12"]),
        (["loose"], ["ada", "bo"]),
        (["spelled"], ["Cy Li", "Fay", "hw (1)", "two (1)"]),
        (["with_blank"], ["ada", "ps1"]),
        (["named"], ["ada", "hw"]),
        (["one.zip"], ["one"]),
        (["mixed"], ["ada", "bo", "cy"]),
    ],
)
def test_any_layout_of_a_class(tmp_path, inputs, students):
    names = "alone/ada/ps1/hw canvas/ada_11_1_hw canvas/ada_11_2_two canvas/bo_12_3_hw-1 loose/ada_hw loose/ada_two"
    names += " loose/two-bo named/ada named/hw mixed/ada/PS1/hw mixed/bo/hw mixed/cy/homework/hw source/ps1/two"
    spelled = ["Cy Li - HW", "Cy Li - Two", "Fay_hw (1)", "fay_two", "hw (1)", "two (1)"]
    names = [*names.split(), "with_blank/ps1/hw", "with_blank/ada/hw", *(f"spelled/{name}" for name in spelled)]
    write(tmp_path, TREE | {f"{name}.ipynb": SQUARES for name in names})
    tree = {f"submitted/{name}": content for name, content in read_path(tmp_path / "submitted").items()}
    (tmp_path / "submitted.zip").write_bytes(write_zip(tree))
    (tmp_path / "one.zip").write_bytes(write_zip(dict.fromkeys(("hw.ipynb", "two.ipynb"), notebook(WORK))))
    lazy = for_nbgrader(tmp_path / "source/ps1", {}, False)
    handins = find_handins([tmp_path / name for name in inputs], [], "ps1", modules=lazy.modules, tree=lazy.tree)
    assert [handin.id for handin in handins] == students


def test_work_beside_the_assignments_folder_is_found(tmp_path):
    write(tmp_path, TREE | {"submitted/di/ps1/hw.ipynb": BLANK, "submitted/di/ps1 (1)/hw.ipynb": WORK})
    rows, printed = graded(tmp_path)
    assert rows["di"]["autograded"] == "4.5" and "--skip-written: why (out of 3), style (out of 1)." in printed


def test_the_configuration_is_read_and_never_run(tmp_path):
    config = """
open('ran', 'w')
c = get_config()
c.CourseDirectory.course_id = 'c' + '1'
c.ExecutePreprocessor.timeout = 7
c.ClearHiddenTests.begin_test_delimeter = 'SECRET'
c.Autograde.sanitize_preprocessors.append('mine')
"""
    write(tmp_path, TREE | {"nbgrader_config.py": config})
    marker = for_nbgrader(tmp_path / "source/ps1", {}, False).open()
    assert marker.assignment.notices == [
        "These settings in nbgrader_config.py are ignored: CourseDirectory.course_id, Autograde.sanitize_preprocessors."
    ]
    assert (marker.limits.seconds, marker.source.config.begin_test_delimeter) == (7, "SECRET")
    assert not [*tmp_path.rglob("ran"), *Path().glob("ran")]


def with_checksums(cells):
    return [own | {"metadata": {"nbgrader": own["metadata"].get("nbgrader", {}) | {"checksum": "0"}}} for own in cells]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"hw.ipynb": [check("t", "### BEGIN HIDDEN TESTS")]}, "cell t has BEGIN HIDDEN TESTS and no END"),
        ({"hw.ipynb": [check("t", "1"), check("t", "2")]}, "2 cells have the id t"),
        ({"hw.ipynb": [check("t", "1", points="many")]}, "'many' for its points"),
        ({"hw.ipynb": [cell("x = 1")]}, "has a cell that nbgrader would score"),
        ({"hw.ipynb": "{"}, "damaged"),
        ({"hw.ipynb": with_checksums(BLANK)}, "the version that students get"),
        ({"hw.ipynb": [check("t", "### AUTOTEST f(1)")]}, "--source_with_tests"),
        ({"hw.ipynb": notebook(SQUARES).decode().replace('"python"', '"R"')}, "only Python"),
        ({"inner/hw.ipynb": SQUARES}, "such as .*inner"),
        (
            {"hw.ipynb": SQUARES, "../../nbgrader_config.py": "c.Execute.timeout = 2 * LONG"},
            "line 1, works out timeout",
        ),
    ],
)
def test_refusals(tmp_path, files, words):
    write(tmp_path / "source/ps1", files)
    with pytest.raises(UserError, match=words):
        for_nbgrader(tmp_path / "source/ps1", {}, False)


def test_a_package_that_the_tests_import_stops_the_run_before_it_starts(tmp_path):
    write(tmp_path, TREE | {"source/ps1/hw.ipynb": [locked("tools", "from not_here.tools import eq"), *SQUARES]})
    done = autograder("grade", tmp_path / "source/ps1", tmp_path / "submitted", "--out", tmp_path / "out")
    assert (done.returncode, "pip install not_here" in done.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_only_a_change_to_the_source_marks_again(tmp_path):
    write(tmp_path, TREE | {"source/ps1/data.txt": "1"})
    before = for_nbgrader(tmp_path / "source/ps1", {}, False).fingerprint
    shutil.copytree(tmp_path / "source", tmp_path / "moved")
    assert for_nbgrader(tmp_path / "moved/ps1", {}, False).fingerprint == before
    prints = {before}
    for change in ({"data.txt": "2"}, {"hw.ipynb": SQUARES[:-4]}):
        write(tmp_path / "source/ps1", change)
        prints.add(for_nbgrader(tmp_path / "source/ps1", {}, False).fingerprint)
    assert len(prints) == 3


def test_the_marker_travels_to_another_machine(sandbox, tmp_path):
    write(tmp_path, {"source/ps1/hw.ipynb": [check("t", "assert open('in/a').read() == '1'")], "source/ps1/in/a": "1"})
    portable = for_nbgrader(tmp_path / "source/ps1", {}, False).open().portable()
    shutil.rmtree(tmp_path / "source")
    marker = pickle.loads(pickle.dumps(portable))(tmp_path)
    assert marker.mark(sandbox, marker.choose({"hw.ipynb": notebook([])})).score == 1
