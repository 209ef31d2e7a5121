"""The app as a marker uses it, in a real browser."""

import json
import re
import shutil
from pathlib import Path

from playwright.sync_api import expect
from support import SOLUTION, answered, column, table, wait_for, with_double

from autograder.cli import main
from autograder.files.notebooks import Cell, write_cells


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def start(page):
    """Opens the next unmarked answer, and gives its text."""
    press(page, "Enter")
    return page.locator("#answer > :is(.writing, p)").first.inner_text().strip()


def feedback(id):
    return Path(f"out/students/{id}/feedback.html").read_text()


def test_two_keys_mark_an_answer_and_every_file_follows(graded, serve, sit):
    works = {"blank_11_1_toy.py": SOLUTION, "blank_12_2_toy.py": answered("Write your answer here.")}
    works |= {f"same_{id}_3_toy.py": answered(f"The{' ' * id}same.") for id in (13, 14)}
    graded(works | {"other_15_4_toy.py": answered(r"$\frac12$")})
    page = sit(server := serve())
    start(page)
    expect(page.locator("#prompt")).to_contain_text("Why so?")
    expect(page.locator("#model msup")).to_be_visible()
    expect(page.locator("#answer")).to_contain_text("and 1 more who left it blank")
    assert not re.search(
        r"blank_|same|other_|\b1[1-5]\b", page.locator("#answer h2").inner_text() + page.url.partition("/question")[2]
    )
    press(page, "0", "Enter", "2", "Enter", "2", "Enter")  # without waiting for a page
    expect(page.locator(".hint")).to_have_text("Every answer to why is marked.")
    wait_for(
        lambda: [row[-1] for row in table("out/canvas_import.csv")[2:]] == ["6.00", "6.00", "9.00", "9.00", "9.00"]
    )

    page.go_back()
    expect(page.locator("#score")).to_have_text("3 / 4")
    press(page, "e")
    page.fill("[name=points-2]", "-1,5")
    page.fill("[name=comment-2]", "Reworded.")
    press(page, "Control+Enter")
    expect(page.locator("#score")).to_have_text("2.5 / 4")
    server.stop()
    assert list(column("why").values()) == ["0", "0", "2.5", "2.5", "2.5"]
    assert all("Reworded." in feedback(id) and "Since" not in feedback(id) for id in (13, 14, 15))
    assert len(list(Path("out/history").iterdir())) == 2


def test_comments_points_one_of_a_pile_and_undo(graded, serve, sit):
    graded({"a": "Same.", "b": "Same."})
    page = sit(server := serve())
    start(page)
    press(page, "1", "3")
    expect(page.locator("#score")).to_have_text("2 / 4")
    expect(page.locator("[aria-pressed=true]")).to_have_count(1)  # "All there" does not go with a deduction
    press(page, "n", "o")
    expect(page.locator("#answer h2")).to_have_text(re.compile("^[ab]$"))
    own = page.locator("#answer h2").inner_text()
    press(page, "q", "c")
    page.keyboard.type("See 1 < 2.")
    page.click("text=History")  # which first saves what was typed
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"first.*item 3; See 1 < 2\.", re.DOTALL))
    page.go_back()
    page.fill("[name=points]", "5")
    press(page, "Enter")
    expect(page.locator(".rejected")).to_contain_text("5 is not between 0 and 4")
    page.fill("[name=points]", "3.5")
    press(page, "Enter")
    wait_for(lambda: sorted(column("why").values()) == ["2", "3.5"])
    for score in ("2", "2", "4", "–"):
        press(page, "u")
        expect(page.locator("#score")).to_have_text(f"{score} / 4")
    press(page, "u")
    expect(page.locator(".rejected")).to_contain_text("nothing left to undo")
    server.stop()
    assert set(column("why").values()) == {""} and "See 1" not in feedback(own)


def test_a_key_pressed_while_typed_points_are_being_saved_is_a_command(graded, serve, sit):
    graded({"a": "Mine."})
    page = sit(serve())
    start(page)
    held, history = [], page.url.partition("/question")[0] + "/history"
    page.route(page.url, lambda route: held.append(route), times=1)
    page.fill("[name=points]", "3.5")
    press(page, "Enter", "u")
    wait_for(lambda: page.title() and held)[0].continue_()
    wait_for(lambda: "Undo. why" in page.request.get(history).text())


def test_two_markers_are_kept_apart_and_never_overwrite_unawares(graded, serve, sit):
    graded({id: f"Answer of {id}." for id in "abc"})
    server = serve()
    one, other = sit(server, "one"), sit(server, "other")
    assert start(one) != start(other)
    other.goto(one.url)
    expect(other.locator("#holder")).to_have_text("one has this open too.")
    press(one, "2")
    expect(one.locator("#saved")).to_have_text("Saved, from one")
    other.fill("[name=comment]", "My words.")
    press(other, "Escape", "3", "Enter")
    expect(other.locator(".rejected")).to_contain_text("The last mark is from one")
    press(other, "Enter")  # by habit, whether before the refusal or after it
    expect(other.locator("#score")).to_have_text("3 / 4")
    expect(other.locator("[name=comment]")).to_have_value("My words.")
    press(other, "3")
    expect(other.locator("#score")).to_have_text("1 / 4")
    press(one, "u")
    expect(one.locator(".rejected")).to_contain_text("other has changed that since")
    expect(one.locator("tbody td:nth-child(2)")).to_have_text(["one", "other", "one", "rubric.toml"])
    press(one, "u")
    expect(one.locator(".rejected")).to_contain_text("nothing left to undo")


def test_grade_runs_meanwhile_and_a_resubmission_comes_back(graded, serve, sit):
    graded({"a": "First of a.", "b": "First of b."})
    page = sit(server := serve())
    start(page)
    press(page, "1", "Enter", "1")
    expect(page.locator("#progress")).to_have_text("2 of 2 marked")
    changed = re.search(r"First of (\w)", page.locator("#answer").inner_text())[1]
    kept = "ab".replace(changed, "")
    graded({changed: "Second.", f"{kept}.py": answered(f"First of {kept}.", with_double("return x"))})
    press(page, "2")
    expect(page.locator(".rejected")).to_contain_text("changed while you were looking")
    expect(page.locator("#answer")).to_contain_text("Second.")
    assert (column("status")[changed], column("status")[kept], column("score")[kept]) == ("needs_review", "ok", "7")
    page.click("#answer h2 a")
    expect(page.locator("section:has-text('as it is now') .writing")).to_have_text("Second.")
    page.click("text=Mark it again")
    press(page, "k")
    expect(page.locator("#progress")).to_have_text("2 of 2 marked")
    server.stop()
    shutil.rmtree("out/.autograder")
    graded({})
    assert (set(column("status").values()), set(column("why").values())) == ({"ok"}, {"4"})


def test_a_new_rubric_marks_nobody_again_and_moves_no_mark(graded, serve, sit, write):
    graded({"a": "Mine."})
    page = sit(server := serve())
    start(page)
    press(page, "2")
    expect(page.locator("#score")).to_have_text("3 / 4")
    server.stop()
    write({"course/reference/toy/rubric.toml": "[why]\nitems = [{points = -4, comment = 'New.'}]"})
    printed = graded({})
    assert "Graded 0," in printed and "This folder keeps its own" in printed and column("why") == {"a": "3"}


def test_marks_csv_works_beside_the_app(graded, serve, sit, write):
    graded({"a": "Mine."})
    write({"out/marks.csv": "student,why\na,1"})
    page = sit(serve())
    expect(page.locator("#status")).to_have_text("Files are up to date.")
    page.reload()
    page.click("text=1 of 1 marked")
    page.click("tbody a")
    expect(page.locator("#saved")).to_have_text("Saved, from marks.csv")
    press(page, "2")
    wait_for(lambda: (column("why"), column("status")) == ({"a": "3"}, {"a": "ok"}))
    write({"out/marks.csv": "student,why\na,2"})
    wait_for(lambda: column("review") == {"a": "why has 3 from first, but 2 in marks.csv."})
    write({"out/marks.csv": "student,why\na,many"})
    expect(page.locator("#status")).to_contain_text("'many' under why is not a number", timeout=20_000)


def test_the_review_queue_a_regrade_and_one_comment_for_a_group(graded, serve, sit):
    square = with_double("return x * x")
    works = {f"square_{id}_1_toy.py": f"{square}\n# {id}" for id in (11, 12, 13)} | {
        "cube_14_1_toy.py": with_double("return x**3")
    }
    graded(works | {"torn_15_1_toy.py": "<<<<<<< HEAD\n" + with_double("return x")}, "--skip-written")
    page = sit(server := serve())
    press(page, "r")
    expect(page.locator("#review")).to_contain_text("unfinished merge")
    expect(page.locator(".lines")).to_contain_text("<<<<<<< HEAD")
    page.locator(".regrade summary").first.click()
    page.locator("[name=score]").first.fill("2")
    press(page, "Control+Enter")
    expect(page.locator(".rejected")).to_contain_text("needs a reason")
    page.locator("[name=comment]").first.fill("Only the merge went wrong.")
    press(page, "Control+Enter")
    expect(page.locator("#score")).to_have_text("5 / 6")
    assert "15" not in [row[1] for row in table("out/canvas_import.csv")]
    press(page, "a")
    expect(page.locator("main")).to_contain_text("No row is in doubt")

    page.click("nav >> text=Failures")
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"double\s*That is the square.\s*0 / 3\s*3")])
    page.click("tbody a")
    page.fill("[name=score]", "1")
    page.fill("[name=comment]", "Twice, not squared.")
    page.click("text=Save for 3")
    expect(page.locator("#saved")).to_be_visible()
    server.stop()
    assert {row[1]: row[-1] for row in table("out/canvas_import.csv")[2:]} == {
        "11": "4.00",
        "12": "4.00",
        "13": "4.00",
        "14": "3.00",
        "15": "5.00",
    }
    assert "Only the merge went wrong." in feedback(15) and "double, regraded to 2 / 3" in feedback(15)
    assert ["Twice, not squared." in feedback(id) for id in (11, 12, 13, 14)] == [True, True, True, False]
    printed = graded({"square_11_1_toy.py": SOLUTION, "square_12_1_toy.py": with_double("return x")})
    assert (column("status")["11"], column("score")["11"]) == ("ok", "6") and printed.count(" -> ") == 1
    assert column("review")["12"].endswith("It was regraded to 1, and the tests now give 0.")


def test_a_hostile_notebook_runs_nothing_and_fetches_nothing(graded, serve, sit):
    graded({"a": "Plain."})
    page = sit(server := serve())
    call = f"{server.root}/called"
    inside = f'<script>fetch("{call}")</script><image href="{call}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)">{inside}</svg>'
    markup = [
        f'<script>alert(1)</script><img src="{call}" onerror="alert(1)"><iframe src="{call}"></iframe>',
        '<a href="javascript:alert(1)" data-key="1">link</a>',
        f'<link rel="stylesheet" href="{call}"><style>body{{display:none}}</style>',
        f'</div></main><form id="mark" action="{call}"><button data-key="1">1</button></form>',
        f'<meta http-equiv="refresh" content="0;{call}">',
        f'<div style="position:fixed;inset:0;background:url({call})">cover</div>',
        f'<table background="{call}"><tr><td>x</table>',
        rf"[a]({call}) ![b]({call}) <{call}> $\href{{{call}}}{{x}} \text{{<img src={call}>}}$",
        svg,
    ]
    book = json.loads(
        write_cells(
            [Cell("code", SOLUTION), Cell("markdown", "Answer (why):\n\n" + "\n\n".join(markup)), Cell("code", "1")]
        )
    )
    data = [{"text/html": html} for html in markup] + [{"image/svg+xml": svg}, {"application/javascript": "alert(1)"}]
    book["cells"][-1]["outputs"] = [{"output_type": "display_data", "data": one} for one in data] + [7, {"data": 7}]
    graded({"a.py": "", "a.ipynb": json.dumps(book), "a.svg": f"{svg}\n"})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    start(page)
    expect(page.locator("#answer")).to_contain_text("cover")
    assert page.evaluate("[...document.querySelectorAll('#answer img')].map((image) => image.naturalWidth)") == [9, 9]
    press(page, "1")
    expect(page.locator("#score")).to_have_text("4 / 4")
    press(page, "w")
    expect(page.locator(".reading")).to_contain_text("def double")
    expect(
        page.locator(".writing :is(a, script, iframe, form, button, style, link, meta, [style], [id])")
    ).to_have_count(0)
    assert call not in requests
    download = page.request.get(server.root + page.locator("a[download]").get_attribute("href"))
    assert (download.headers["content-type"], download.headers["content-disposition"][:10]) == (
        "application/octet-stream",
        "attachment",
    )
    report = page.context.browser.new_page(offline=True)
    report.on("request", lambda request: requests.append(request.url))
    report.goto(Path("out/report.html").resolve().as_uri() + "#student=a")
    expect(report.locator("dialog .writing")).to_contain_text("cover")
    assert call not in requests
    report.close()


def test_otters_manual_questions_are_marked_with_their_points(serve, sit, tmp_path, monkeypatch, write):
    from otter.assign import main as assign

    def question(name, config, prompt):
        parts = [
            f"# BEGIN QUESTION\nname: {name}\n{config}",
            prompt,
            "# BEGIN SOLUTION",
            "It is so.",
            "# END SOLUTION",
            "# END QUESTION",
        ]
        return [Cell("raw" if part.startswith("# ") else "markdown", part) for part in parts]

    monkeypatch.chdir(tmp_path)
    tested = [
        Cell("raw", "# BEGIN QUESTION\nname: q1"),
        Cell("raw", "# BEGIN SOLUTION"),
        Cell("code", "x = 1 # SOLUTION"),
    ]
    tested += [Cell("raw", "# END SOLUTION"), Cell("raw", "# BEGIN TESTS"), Cell("code", "assert True")]
    cells = [Cell("raw", "# ASSIGNMENT CONFIG\ngenerate: true\nshow_question_points: true"), *tested]
    cells += [Cell("raw", "# END TESTS"), Cell("raw", "# END QUESTION")]
    cells += question("q2", "manual: true\npoints: 3", "**Question 2.** Why?") + question(
        "last", "manual: true\npoints: 2", "And how?"
    )
    write({"hw.ipynb": write_cells(cells)})
    assign("hw.ipynb", "dist", no_pdfs=True, no_run_tests=True)
    blank = Path("dist/student/hw.ipynb").read_text()
    write(
        {
            "class/a.ipynb": blank.replace("_Type your answer here, replacing this text._", "Because.", 1),
            "class/b.ipynb": blank,
        }
    )
    assert main(["grade", str(next(Path("dist/autograder").glob("*.zip"))), "class", "--out", "out", "-j", "1"]) == 0
    assert set(column("max_score").values()) == {"6"}
    page = sit(server := serve())
    assert start(page) == "No answer."
    press(page, "0", "Enter")
    expect(page.locator("#answer .writing")).to_have_text("Because.")
    expect(page.locator("#prompt")).to_contain_text("Question 2. Why?")
    press(page, "1")
    expect(page.locator("#score")).to_have_text("3 / 3")
    server.stop()
    assert (column("q2"), column("manual_2")) == ({"a": "3", "b": "0"}, {"a": "", "b": ""})
