"""A notebook that was saved as a script or as Markdown scores as the notebook would."""

import jupytext
import nbconvert
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import FULL, SOLUTION, first_failure, scores

from autograder.source.answers import AnswerFinder
from autograder.source.documents import read_documents

TALLY = SOLUTION[SOLUTION.index("class Tally") :]
CELLS = [
    "%matplotlib inline\nimport numpy as np\n!echo don't (\nfiles = !ls\nnp.sum?",
    "%%writefile made.py\nONE = 1\n\n\ndef one():\n    return ONE",
    "%run tools.py\nfor _ in range(1):\n    %time two = 2\nif two:\n    !ls\nzero = %time 0",
    "%%time\n# Twice.\nfrom made import one\n\ndef double(x):\n    return two * one() * np.asarray(x) + zero",
    "%%capture\ndef total(x):\n    return float(np.sum(x))",
    "%%bash\ntwo=3",
]
FORMATS = ["jupyter", "colab", "py:percent", "py:light", "py:hydrogen", "md", "md:myst"]

MARIMO = '''\
import marimo

__generated_with = "0.17.0"
app = marimo.App(width="medium")

with app.setup(hide_code=True):
    import numpy as np


@app.cell
def _(two):
    _factor = two

    def double(x):
        return _factor * np.asarray(x)

    return (double,)


@app.cell(hide_code=True)
def _(one):
    two = one + one
    return (two,)


@app.cell
def _(double, mo):
    _factor = 5
    mo.md(f"""{double(_factor)}""")
    return


@app.cell
def _():
    import marimo as mo

    one = 1
    return mo, one


@app.function
def total(x):
    return float(np.sum(x))


@app.class_definition
TALLY

if __name__ == "__main__":
    app.run()
'''.replace("TALLY", TALLY)


def colab_cell(source):
    if source.startswith("%%"):
        lines = [f"# {line}" for line in source.split("\n")]
    else:
        lines = [f"# {line}" if line.lstrip().startswith("%") else line for line in source.split("\n")]
    return "\n".join(["# Commented out IPython magic to ensure Python compatibility.", *lines])


def export(format, sources):
    """A file's name and its text."""
    prose = new_markdown_cell("**Answer (why):**\n\nBecause.")
    example = new_markdown_cell("Not this:\n```python\ndef double(x): return x\n```")
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    book = new_notebook(cells=[prose, *map(new_code_cell, sources), example], metadata=kernel)
    if format == "jupyter":
        return "mine.py", nbconvert.PythonExporter().from_notebook_node(book)[0]
    if format == "colab":
        return "mine.py", "\n\n".join([f'"""mine.ipynb\n\n{prose.source}\n"""', *map(colab_cell, sources)])
    return f"mine.{format[:2]}", jupytext.writes(book, format)


@pytest.mark.parametrize("format", FORMATS)
def test_magics_act_as_in_the_notebook(mark, toy, format):
    name, text = export(format, CELLS)
    result = mark({name: text, "tools.py": TALLY, "toy.py": toy.recording.template})
    assert (result.file, scores(result), result.status, result.remarks) == (name, FULL, "ok", [])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("fault", ["return x.nothing", "return x +* 2"])
def test_feedback_names_the_true_line(mark, format, fault):
    name, text = export(format, [*CELLS[:2], f"%%time\n\ndef double(x):\n    y = x\n    {fault}"])
    assert fault in first_failure(mark({name: text})).failure.place.source


@pytest.mark.parametrize("format", FORMATS)
def test_a_written_answer_survives(format):
    name, text = export(format, CELLS)
    documents, _ = read_documents({name: text.encode()})
    assert AnswerFinder(["why"], [], FULL).find(documents)["why"].blocks[0].text.strip() == "Because."


def test_a_written_answer_survives_marimo():
    text = MARIMO.replace(
        'f"""{double(_factor)}"""', '\n        r"""\n    **Answer (why):**\n\n    Because.\n    """\n    '
    )
    assert (
        AnswerFinder(["why"], [], FULL).find(read_documents({"a.py": text.encode()})[0])["why"].blocks[0].text
        == "Because."
    )


def test_a_magic_that_the_student_commented_out_stays_out(mark):
    assert scores(mark(f"{SOLUTION}\n# %%\n# %time double = None\n")) == FULL


def test_marimo(mark, toy):
    result = mark({"mine.py": MARIMO, "toy.py": toy.recording.template})
    assert (scores(result), result.status) == (FULL, "ok")


def test_marimo_keeps_its_lines(mark):
    raises = MARIMO.replace("return _factor * np.asarray(x)", "return x.nothing")
    assert first_failure(mark(raises)).failure.place.source == "return x.nothing"
    unparsable = 'app._unparsable_cell(\n    r"""\n    def double(x):\n        return x +* 2\n    """,\n    name="_"\n)'
    result = mark(MARIMO.replace("def double", "def other") + unparsable)
    assert scores(result) == FULL | {"double": 0}
    assert first_failure(result).failure.place.source == "return x +* 2"
