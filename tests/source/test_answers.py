"""Nothing that a student wrote is lost."""

import base64
import json
import random
import re
from functools import partial

import pytest
from authoring_support import each_of_the_bank
from support import BANK

from autograder.files.notebooks import Cell, read_cells, write_cells
from autograder.foreign.otter.manual import common_prose, manual_answers, survey
from autograder.model.writing import PICTURE
from autograder.source.answers import AnswerFinder, answer_cell, writing_digest
from autograder.source.documents import read_documents

PNG = b"\x89PNG not really"
ENCODED = base64.b64encode(PNG).decode()
PLOT = {"output_type": "display_data", "data": {"image/png": ENCODED, "text/plain": "<Figure>"}}


def notebook(cells, **extras):
    """`extras` are more fields for the cells with these sources."""
    document = json.loads(write_cells(cells))
    for cell in document["cells"]:
        cell |= extras.get("".join(cell["source"]), {})
    return json.dumps(document).encode()


class Handout:
    def __init__(self, slug="linear_regression"):
        master = BANK.master(slug)
        blank = master.notebooks[0].read_bytes()
        self.ids, self.cells = list(master.settings.written), read_cells(blank)
        self.script = (master.templates / f"{slug}.py").read_text()
        names = re.findall(r"(?m)^(?:def|class) (\w+)", self.script)
        self.finder = AnswerFinder(self.ids, read_documents({"a.ipynb": blank})[0][0].blocks, names)

    def place(self, id):
        return self.cells.index(Cell("markdown", answer_cell(id)))

    def with_answer(self, *cells, keep_label=True):
        at = self.place(self.ids[0])
        return [*self.cells[: at + keep_label], *cells, *self.cells[at + 1 :]]

    def find(self, files):
        documents, self.pictures = read_documents(
            {n: f.encode() if isinstance(f, str) else f for n, f in files.items()}
        )
        return self.finder.find(documents)


@each_of_the_bank()
def test_whatever_stands_between_a_question_and_the_template_is_its_answer(slug):
    handout, chance = Handout(slug), random.Random(slug)
    for blank in ({"a.ipynb": notebook(handout.cells)}, {"a.py": handout.script}):
        assert all(writing.is_blank for writing in handout.find(blank).values())
    for _ in range(15):
        cells, words = list(handout.cells), {}
        for id in reversed(handout.ids):
            at, words[id] = handout.place(id), [f"word_{id}_{n}" for n in range(5)]
            prompt, label = cells[at - 1].source, chance.choice([answer_cell(id), f"### answer ({id})", "My answer"])
            earlier = chance.choice([cell for cell in cells[:at] if "Answer (" not in cell.source])
            own = [Cell("markdown", f"{prompt}\n\n{words[id][0]}"), Cell("markdown", f"{label}\n{words[id][1]}")]
            own += chance.sample([earlier, Cell("code", words[id][2]), Cell("raw", f"## 4. {words[id][3]}")], 3)
            cells[at - 1 : at + 1] = own
            after = cells[at + 4]
            merged = [Cell("markdown", f"{words[id][4]}\n\n{after.source}")] if after.kind == "markdown" else None
            cells[at + 4 : at + 5] = chance.choice([merged, None]) or [Cell("markdown", words[id][4]), after]
        for id, writing in handout.find({"a.ipynb": notebook(cells)}).items():
            assert sorted(re.findall(r"word_\w+", writing.text)) == words[id]
            assert "Handing in" not in writing.text and "Write your answer here" not in writing.text


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("![a](attachment:my%20plot.png)", {}),
        (f"![a](data:image/png;base64,{ENCODED})", {}),
        ('![a](figures/my%20plot%20(1).png "title")', {"figures/my plot (1).png": PNG}),
        ('<img width=300 src="C:\\Users\\me\\Plot.PNG">', {"plot.png": PNG}),
        ("![a][1]\n\n[1]: ./plot.png", {"plot.png": PNG}),
    ],
)
def test_pasted_and_linked_images_are_kept(text, files):
    handout = Handout()
    content = notebook(
        handout.with_answer(Cell("markdown", text)), **{text: {"attachments": {"my plot.png": PLOT["data"]}}}
    )
    writing = handout.find({"a.ipynb": content} | files)["step_size"]
    [(name, stored)] = handout.pictures.items()
    assert PICTURE + name in writing.text and stored == PNG and not writing.attachments


def test_code_comes_with_its_outputs_and_the_templates_own_do_not():
    handout = Handout()
    outputs = [PLOT, {"output_type": "stream", "text": ["0.25\n"]}, {"data": {"text/html": "<table></table>"}}]
    extras = {"plot()": {"outputs": outputs}, "submit()": {"outputs": [PLOT]}}
    found = handout.find({"a.ipynb": notebook(handout.with_answer(Cell("code", "plot()")), **extras)})
    assert [block.kind for block in found["step_size"].blocks] == ["code", "markdown", "text", "html"]
    assert found["choosing_the_degree"].is_blank


def test_a_notebook_beside_a_script_and_both_of_two_versions():
    handout = Handout()
    script = handout.script.replace("Write your answer here.", "In the script.\n\n# Its second part.")
    found = handout.find(
        {"a.py": script, "a.ipynb": notebook(handout.with_answer(Cell("markdown", "In the notebook.")))}
    )
    assert found["choosing_the_degree"].text == "In the script.\n\nIts second part."
    assert found["step_size"].text == "In the notebook.\n\nIn the script.\n\nIts second part."


@pytest.mark.parametrize("elsewhere", ["report.pdf", "answers.md", "top"])
def test_an_answer_that_may_be_elsewhere_is_not_called_blank(elsewhere):
    handout, essay = Handout(), "The step must stay below two over the largest curvature, or else it grows."
    top = [Cell("markdown", essay)] * (elsewhere == "top")
    writing = handout.find({"a.ipynb": notebook(top + handout.cells), elsewhere: essay})["step_size"]
    assert writing.is_astray and (
        writing.attachments if elsewhere == "report.pdf" else writing.elsewhere[0].text == essay
    )


LONG = "# The step must stay below two over the largest curvature, or else it grows."


@pytest.mark.parametrize("cell", [Cell("markdown", "It diverges."), Cell("markdown", "发散"), Cell("code", LONG), None])
def test_other_writing_is_shown_and_keeps_a_pointer_to_it_apart(cell):
    handout = Handout()
    cells = handout.with_answer(Cell("markdown", "See the end."))
    plot = handout.place("step_size") - 2
    before = handout.find({"a.ipynb": notebook([Cell("markdown", "My name"), *cells])})
    edited = (
        [*cells, cell] if cell else [*cells[:plot], Cell("code", f"{cells[plot].source}\n{LONG}"), *cells[plot + 1 :]]
    )
    after = handout.find({"a.ipynb": notebook(edited)})
    assert before["choosing_the_degree"].is_blank and after["choosing_the_degree"].is_astray
    assert [block.text for block in after["step_size"].elsewhere] == [(cell.source if cell else LONG).lstrip("# ")]
    assert writing_digest(before["step_size"]) != writing_digest(after["step_size"])


def test_text_under_a_label_that_was_pasted_again_reaches_both_questions():
    handout = Handout()
    handout.cells[handout.place("choosing_the_degree")] = Cell("markdown", "**Answer (step_size):** Degree 3.")
    assert [writing.text for writing in handout.find({"a.ipynb": notebook(handout.cells)}).values()] == [
        "Degree 3."
    ] * 2


def test_otters_manual_questions_are_found_by_the_majority():
    def work(points=3, answer="_Type your answer here, replacing this text._", begin="<!-- BEGIN QUESTION -->"):
        first = f"{begin}\n\n**Question 2.1.** Why?\n\n_Points:_ {points}"
        second = "<!-- END QUESTION -->\n\n<!-- BEGIN QUESTION -->\n\nPlot it."
        cells = [Cell("markdown", first), Cell("markdown", answer), Cell("markdown", second), Cell("code", "...")]
        return read_documents(
            {"a.ipynb": notebook([*cells, Cell("markdown", "<!-- END QUESTION -->\n\nNext")]), "a.pdf": b"x"}
        )[0]

    found = survey([work(points=90), work(), work(answer="So."), work(begin="")], taken=[])
    assert {id: points for id, (_, points) in found.items()} == {"q2_1": 3, "manual_2": 0}
    prompts = {id: prompt for id, (prompt, _) in found.items()}
    answers = partial(manual_answers, prompts=prompts, handout=[common_prose([work(), work(answer="So.")])])
    assert all(writing.is_blank for writing in answers(work()).values())
    assert answers(work(answer="So."))["q2_1"].text == "So."
    untagged = answers(work(answer="So.", begin=""))
    assert all(writing.is_astray and "So." in writing.elsewhere[0].text for writing in untagged.values())
