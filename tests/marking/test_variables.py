"""Variables, quizzes, and pandas' own kinds of value."""

import datetime

import pandas as pd
import pytest
from support import first_failure, notebook

from autograder.marking.comparing import close
from autograder.marking.comparing.containers import Mismatch
from autograder.protocol import wire
from autograder.testing import as_choice, as_choices, as_number


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\nf = x + 1", ""),
        ("f = 2\nf = ...", ""),
        ("f = ...\nf = 2", ""),
        ("f = [2]\nf[0] = 3", "Wrong value"),
        ("f = ...", "not written yet"),
        ("f = ...\nf = 1 / 0", "did not load: ZeroDivisionError"),
        ("g = 2", "not defined"),
        ("f = (1 +", "did not load: SyntaxError"),
        ("f = print(2)", "`f` is None"),
        ("f = ...\nif __name__ == '__main__':\n    x = 1\n    f = x + 1", ""),
        ("f = 2\nif __name__ == '__main__':\n    f = 3", ""),
    ],
)
def test_a_variable_is_what_the_whole_file_leaves(assignment, verdict, code, message):
    marker = assignment("f = 2", "expect.variable('f')")
    found = verdict(marker, code)
    assert message in found and bool(found) == bool(message)
    assert marker.recording.template.endswith("f = ...\n")


@pytest.mark.parametrize(
    "work",
    [
        {
            "a.ipynb": notebook(
                "import matplotlib.pyplot as plt",
                "plt.plot([0])",
                "plt.plot([1, 2])\nf = plt.gca()\nplt.title('T')",
                "plt.plot([3])",
            )
        },
        {
            "a.py": "import matplotlib.pyplot as plt, pandas as pd\nf = pd.Series([1, 2]).plot()\n"
            "plt.title('T')\nplt.show()\nplt.plot([3])"
        },
        {
            "a.py": "import matplotlib.pyplot as plt\nplt.plot([0]); plt.show()\nplt.plot([1, 2])\n"
            "f = plt.gca(); plt.title('T'); plt.show()\nplt.plot([3])"
        },
    ],
    ids=["cells", "show", "one line"],
)
def test_a_figure_holds_what_jupyter_would_show(assignment, mark, work):
    solution = (
        "import matplotlib.pyplot as plt\nplt.plot([0])\nplt.show()\nplt.plot([1, 2])\nplt.title('T')\nf = plt.gca()"
    )
    marker = assignment(solution, "ax = expect.variable('f')\nax.lines[0].get_ydata()\nax.get_title()")
    result = mark(work, marker)
    assert result.passed, first_failure(result)


@pytest.mark.parametrize("answer", ['"Quokka"', '("Quokka", "Wombat")', '{"Quokka"}', "424242.5"])
def test_a_form_test_ships_nothing_of_the_answer(assignment, answer):
    shipped = assignment(f"f = {answer}", "assert student.variable('f')").recording.public()
    [kept] = shipped.questions[0].cases[0].answers
    assert (
        wire.decode(kept.value) in ("", 0.0) and b"Quokka" not in shipped.encode() and b"424242" not in shipped.encode()
    )


@pytest.mark.parametrize(
    "spelling", [["a", "c"], ("C", "A"), {"a", "c"}, "a, c", "ac", "(a) and (c)", " A C ", ["a)", "c."]]
)
def test_choices_in_any_spelling(spelling):
    assert as_choices(spelling, "abcd") == {"a", "c"}


@pytest.mark.parametrize(
    ("read", "answer"),
    [
        (as_choice, "ab"),
        (as_choice, "e"),
        (as_choice, []),
        (as_choices, None),
        (as_choices, ["a", 3]),
        (as_choices, "yes"),
    ],
)
def test_what_is_no_choice_is_refused(read, answer):
    with pytest.raises(Mismatch):
        read(answer, "abcd")


def test_words_and_numbers_as_options():
    assert as_choices("High bias, low variance", ["high bias", "low variance", "noise"]) == {
        "high bias",
        "low variance",
    }
    assert as_choice("2", [1, 2, 3]) == as_choice(2.0, [1, 2, 3]) == as_number([2]) == 2
    for wrong in ("2", True, float("nan"), [1, 2]):
        with pytest.raises(Mismatch):
            as_number(wrong)


DAYS = pd.Series(pd.to_datetime(["2031-01-05", "2031-02-07", None]))
BANDS = pd.cut(pd.Series([1.0, 3, None]), [0, 2, 9])
COLUMNS = [
    BANDS,
    pd.Series(["b", "a", None], dtype=pd.CategoricalDtype(["b", "a", "z"], ordered=True)),
    DAYS,
    DAYS.dt.tz_localize("Europe/Paris"),
    DAYS.dt.tz_localize("UTC"),
    DAYS.dt.tz_localize(datetime.timezone(datetime.timedelta(hours=-3))),
    DAYS.dt.to_period("M"),
    DAYS - DAYS[0],
    pd.Series(pd.interval_range(0, 3)),
]


def through(value):
    return wire.decode(wire.encode(value))


@pytest.mark.parametrize("column", COLUMNS, ids=lambda column: str(column.dtype))
def test_a_column_keeps_its_type_and_is_compared_by_value(column):
    labelled = pd.Series([1, 2, 3], index=pd.Index(column))
    pd.testing.assert_frame_equal(through(column.to_frame("c")), column.to_frame("c"))
    pd.testing.assert_series_equal(through(labelled), labelled)
    assert through(column[0]) == column[0] and type(through(column[0])) is type(column[0])
    for got, want in ((column, column), (list(column), column), (column[1], column[1]), (labelled[::-1], labelled)):
        close()(through(got), through(want), ())
    for got, want in (
        (column[::-1].to_numpy(), column),
        (column[0], column[1]),
        (labelled.set_axis(labelled.index[::-1]), labelled),
    ):
        with pytest.raises(Mismatch):
            close()(through(got), through(want), ())


def test_intervals_go_by_their_ends_and_their_closed_side():
    values = pd.Series([1.0, 3, None])
    close()(through(pd.cut(values, [0.0, 2.0, 9.0])), through(BANDS), ())
    with pytest.raises(Mismatch, match=r"expected \(0, 2\], got \[0, 2\)"):
        close()(through(pd.cut(values, [0, 2, 9], right=False)), through(BANDS), ())
    with pytest.raises(Mismatch, match="Expected dates, but got text"):
        close()(through(DAYS[:2].astype(str)), through(DAYS[:2]), ())


def test_an_answer_from_jupyters_last_output_is_left_to_a_person(assignment, mark):
    result = mark({"a.ipynb": notebook("1 + 1", "f = _")}, assignment("f = 2", "expect.variable('f')"))
    assert "name '_' is not defined" in result.review[0]


def test_a_dict_has_the_form_of_a_series(assignment, verdict):
    marker = assignment("import pandas as pd\nf = pd.Series({'a': 1.0})", "as_array(student.variable('f'), (1,))")
    assert verdict(marker, "f = {'a': 5}") == ""
    assert "a value of type method" in verdict(marker, "import pandas as pd\nf = pd.Series([1]).mean")


def test_one_variable_of_a_quiz_has_its_own_mistake(assignment, mark):
    mistakes = "from autograder.testing import mistake\n@mistake(of='b', hint='Twice.')\ndef twice(): return 4"
    marker = assignment("a = 1\nb = 2", "expect.variable('a')\nexpect.variable('b')", mistakes_py=mistakes)
    assert first_failure(mark("a = 1\nb = 4", marker)).hint == "Twice."


def test_right_values_under_other_labels_in_another_order_are_left_to_a_person(assignment, mark):
    marker = assignment("import pandas as pd\nf = pd.Series({'a': 1, 'b': 2})", "expect.variable('f')")
    assert "only their labels" in mark("f = pd.Series({'B': 2, 'A': 1})", marker).review[0]
    assert not mark("f = pd.Series({'B': 3, 'A': 1})", marker).review
