import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import SOLUTION, grades, with_double

from autograder.files.notebooks import Cell, write_cells
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade
from autograder.model.likeness import Likeness
from autograder.model.results import CaseResult, Failure, Growth, Place, QuestionResult, Result
from autograder.model.writing import Brief
from autograder.reports.feedback import Feedback
from autograder.reports.report import Struggles, report_page

MARKUP = "</script><img src=x>[red]"
ASSIGNMENT = Assignment("Title", {"q": 2}, 2)


@pytest.fixture
def page(browser):
    """A tab that fails the test on any script error, refused resource or request to the network."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []


def test_both_pages_of_a_class(page, grade, write, essay, tmp_path):
    copied = "".join(f"table_{n} = sorted([{n}, {n * n}])[0] + {n}\n" for n in range(20))
    hostile = with_double(f"raise ValueError({MARKUP!r} + chr(27))") + f"\n# Answer (why):\n# {MARKUP}\n"
    write({f"class/wrong{n}.py": with_double("return x * x") for n in range(9)})
    write({"class/=<img src=x>\x1b.py": hostile + copied, "class/copy.py": with_double("return x") + copied})
    write({"class/two/a.py": SOLUTION, "class/two/b.py": "def total(x):\n  return 0"})
    printed = grade("class")
    assert "\x1b" not in printed and "'=<img src=x>\\x1b" in grades(Path("out"))

    page.goto((tmp_path / "out/report.html").as_uri())
    expect(page.locator(".warning").first).to_contain_text("11 of the 12 students who tried double fail")
    expect(page.locator("#review")).to_contain_text("b.py may hold work too")
    expect(page.locator("#mistakes tr")).to_have_text([re.compile(r"double\s*That is the square.\s*9 students")])
    expect(page.locator("#similar summary")).to_contain_text(["% =<img src=x>\\x1b and copy"])
    expect(page.locator("#students tbody tr").first).to_contain_text("two")
    page.click("#written summary")
    expect(page.locator("#written tr").first).to_contain_text(
        "</script>[An image that is not in the submission: x][red]"
    )
    page.fill("#search", "IMG")
    page.click("#students tbody a")
    expect(page.locator("dialog .question").first).to_contain_text(f"ValueError: {MARKUP}\\x1b")
    expect(page.locator("dialog .source")).to_contain_text("table_19")
    expect(page.locator("img")).to_have_count(0)

    page.goto(next(tmp_path.glob("out/students/=*/feedback.html")).as_uri())
    expect(page.locator("#score")).to_have_text("3 / 10")
    expect(page.locator(".question").first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_hidden_details_reach_students_only_when_released(grade, write):
    write({"class/a.py": SOLUTION + "\ndef total(*given):\n    raise ValueError('se' + 'cret')\n"})
    write(
        {
            "class/b.py": with_double(
                "if len(x) > 5: raise ValueError('se' + 'cret' * int(x[-1] == 424242))\nreturn 2 * x"
            )
        }
    )
    for options, shown in ([], False), (["--release-hidden"], True), ([], False):
        grade("class", *options)
        assert [b"secret" in file.read_bytes() for file in Path("out/students/b").iterdir()] == [shown, shown]


def test_a_cost_question_is_plotted_with_its_line(page):
    growth = Growth("work", "n", [10, 100], [100, 10_000], [100, 1000], "n", Place("a.py", 7, "for row in rows:"))
    case = CaseResult("", "Is linear.", False, 2, 0, Failure("cost", "Too slow."), "Keep a total.", growth=growth)
    result = Result("a.py", [QuestionResult("q", 2, 0, [case])])
    page.set_content(Feedback(ASSIGNMENT, Grade("a", "", "ok", 2, 0), result).page().decode())
    expect(page.get_by_role("img", name="Work on line 7, against n")).to_be_visible()
    expect(page.locator(".case")).to_contain_text("a.py, line 7: for row in rows:")
    expect(page.locator(".hint")).to_contain_text("Keep a total.")


def test_a_large_class_is_paged_sorted_and_searched(page):
    rows = [Grade(f"s{n}", "", "ok", 2, n / 5000, {"q": n / 5000}) for n in range(10_000)]
    page.set_content(b"".join(report_page(ASSIGNMENT, Brief(), rows, [], {}.get, Struggles(), Likeness(), [])).decode())
    students = page.locator("#students tbody a")
    expect(students).to_have_count(25)
    expect(page.locator(".histogram span")).to_have_text(["1,000"] * 10)
    page.get_by_role("button", name="score").dblclick()
    expect(students.first).to_have_text("s9999")
    page.get_by_role("button", name="Next").click()
    expect(students.first).to_have_text("s9974")
    page.fill("#search", "s4321")
    expect(students).to_have_text(["s4321"])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_fit_a_phone_show_the_whole_sum_and_go_back(page, grade, write, essay, tmp_path, scheme):
    answer = "**Answer (why):**\n\n$\\frac{a}{b}$\n\n| " + "wide | " * 30 + "\n|" + "---|" * 30
    write({"class/a.ipynb": write_cells([Cell("code", with_double("return x")), Cell("markdown", answer)])})
    write({"m.csv": "id,why,why_comment,manual,submitted\na,3,Use $x^2$ and a<b.,-1,2031-03-05 10:00"})
    grade("class", "--marks", "m.csv", "--due", "2031-03-04 UTC", "--late-penalty", "10%")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    parts = [r"Tests\s*3 / 6", r"why\s*3 / 4\s*Use x2 and a<b.", r"staff\s*−1", r"Late.*−1", r"Total\s*4 / 10"]

    def check_page():
        expect(page.locator(".sum > div")).to_have_text([*map(re.compile, parts)])
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert (page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 27)") == (
            scheme == "dark"
        )

    page.goto((tmp_path / "out/students/a/feedback.html").as_uri())
    check_page()
    page.goto((tmp_path / "out/report.html").as_uri())
    page.click("#written summary")
    expect(page.locator("#written mfrac")).to_be_visible()
    page.click("#students tbody a")
    check_page()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_forward()
    expect(page.locator("dialog mfrac")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"report.html$"))


def test_the_report_names_copies_of_the_reference_and_of_earlier_years(page, grade, write, course, tmp_path):
    def program(seed):
        chance = random.Random(seed)
        return "".join(f"x{n} = [{chance.random():.2f}, {chance.random():.2f}][0] + {n}\n" for n in range(25))

    write({"course/reference/toy/right/long.py": SOLUTION + program("published")})
    write({f"class/ring{n}.py": SOLUTION + program("ring") for n in range(7)})
    write({"class/own.py": SOLUTION + program(1), "class/found.py": SOLUTION + program("published")})
    write({"class/heir.py": SOLUTION + program(2), "2030/old.py": SOLUTION + program(2), "2030/other.py": program(3)})
    assert "The report lists 9 whose code" in grade("class", "--against", "2030")
    assert {row["score"] for row in grades(Path("out")).values()} == {"6"}
    page.goto((tmp_path / "out/report.html").as_uri())
    summaries = ["1 matches reference/toy/right/long.py", "1 matches 2030/old", "7 are a ring"]
    expect(page.locator("#similar summary")).to_have_text([*map(re.compile, summaries)])
    expect(page.locator("#similar details > p")).to_have_text(
        ["found", "heir", ", ".join(f"ring{n}" for n in range(7))]
    )
