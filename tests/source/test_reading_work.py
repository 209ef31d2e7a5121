"""Work is read in whatever form it comes, or else its row needs review."""

import io
import json
import os
import tarfile

import nbformat
import pytest
from otter_support import as_bytes, bundle, cells, true
from otter_support import mark as mark_otter
from student_support import run_in, unpack
from support import FULL, SOLUTION, TOY, autograder, grades, notebook, scores

from autograder.export.student_zip import student_files
from autograder.files import archives
from autograder.files.archives import read_path
from autograder.files.notebooks import read_cells
from autograder.sandbox.host import Sandbox

CONFLICT = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> theirs\n"
HALF_AN_EMOJI = "\ud83d"


def odd_notebooks(source):
    """By name, notebooks of one cell that a strict reader of version 4 would refuse."""

    def with_cell(**fields):
        book = json.loads(cells(source))
        book["cells"][0] |= fields
        return json.dumps(book)

    def shown(data):
        return with_cell(outputs=[{"output_type": "display_data", "metadata": {}, "data": data}])

    return {
        "nan": shown({"application/json": {"loss": [float("nan"), float("-inf")]}}),
        "emoji in an output": shown({"text/plain": HALF_AN_EMOJI}),
        "emoji in the source": with_cell(source=f"{source}\n# {HALF_AN_EMOJI}"),
        "emoji in metadata": with_cell(metadata={"title": HALF_AN_EMOJI}),
        "version 3": nbformat.writes(nbformat.reads(cells(source), 4), 3),
        "version 2": nbformat.v2.writes_json(nbformat.convert(nbformat.reads(cells(source), 4), 2)),
        "version 1": json.dumps({"cells": [{"cell_type": "code", "code": source}]}),
    }


def tar_gz(text):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("toy.py")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", odd_notebooks(""))
def test_whatever_nbformat_reads_is_read(mark, kind):
    text = odd_notebooks(SOLUTION)[kind]
    (theirs,), (ours,) = nbformat.reads(text, 4).cells, read_cells(text.encode())
    assert ours.source.strip() == theirs.source.replace(HALF_AN_EMOJI, "?").strip()
    result = mark({"toy.ipynb": text})
    assert (scores(result), result.status) == (FULL, "ok")


def test_so_it_is_in_otter_mode(tmp_path):
    zip_path = bundle(tmp_path, {"q1": true("q1", "x == 1")})
    works = [{"hw.ipynb": text} for text in odd_notebooks("x = 0\nx += 1").values()]
    works += [{"hw": cells("x = 1"), "tools.py": "x = 2"}, {"hw.md": "```py\ndef x(): 0\n```\n```py\nx = 1\n```"}]
    marimo = "import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    x = 1\n"
    with Sandbox() as sandbox:
        for work in works:
            result = mark_otter(sandbox, zip_path, work)
            assert (result.score, result.status) == (1, "ok"), work
        assert "did not run" in mark_otter(sandbox, zip_path, {"hw.py": marimo}).review[0]


@pytest.mark.parametrize("name", ["toy", "work.json", "work.txt", "toy.ipynb (1)"])
def test_a_notebook_under_any_name(mark, toy, name):
    result = mark({name: notebook(SOLUTION), "toy.py": toy.recording.template, "settings.json": '{"cells": 3}'})
    assert (result.file, scores(result), result.status) == (name, FULL, "ok")


def test_a_script_under_another_name_is_graded_and_flagged(mark):
    result = mark({"toy.py.html": SOLUTION})
    assert (scores(result), result.status) == (FULL, "needs_review")


def test_a_report_that_quotes_the_code_is_no_rival(mark):
    result = mark({"src/mine.py": SOLUTION, "toy.md": "```python\ndef double(x):\n    etc()\n```", "toy.pdf": "%PDF"})
    assert (scores(result), result.status) == (FULL, "ok")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("toy.tar.gz", tar_gz(SOLUTION)),
        ("toy.7z", b"7z\xbc\xaf\x27\x1c\0\4"),
        ("toy.rar", b"Rar!\x1a\7\0"),
        ("torn.zip", b""),
        ("toy.pdf", "%PDF-1.7"),
        ("toy.html", f"<html><pre>\n{SOLUTION}</pre></html>"),
        ("mine.py", SOLUTION.encode("utf-16")),
        ("mine.txt", SOLUTION.encode("utf-16")),
        ("mine.py", "version https://git-lfs.github.com/spec/v1\nsize 3\n"),
        ("mine.ipynb", notebook(SOLUTION)[:-40]),
        ("mine.ipynb", notebook(SOLUTION)[5:]),
        ("mine.ipynb", notebook(SOLUTION).replace(b'   "outputs"', CONFLICT.encode() + b'"outputs"')),
        ("mine.ipynb", '{"worksheets": [3]}'),
        ("mine.py", "x = 1\n" * 400_000),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_needs_review(mark, toy, name, content):
    for beside in ({}, {"toy.py": toy.recording.template}, {"toy.py": ""}):
        result = mark({name: content} | beside)
        assert result.score == 0
        assert name in result.review[0]


@pytest.mark.parametrize(
    "files",
    [
        {"toy.py": CONFLICT + SOLUTION},
        {"toy.ipynb": notebook(SOLUTION, CONFLICT)},
        {"toy.py": "from mine import *", "mine.py": SOLUTION + CONFLICT},
    ],
    ids=["script", "cell", "module"],
)
def test_an_unfinished_merge_is_graded_and_flagged(mark, files):
    result = mark(files)
    assert scores(result) == FULL
    assert "unfinished merge" in result.review[0]


def test_no_work_is_a_known_zero(mark, toy):
    handout = student_files(TOY.master("toy"), toy)
    for files in ({}, {"toy.py": " \n"}, {"toy.pdf": ""}, {"toy.ipynb": notebook()}, handout):
        result = mark(files)
        assert (result.score, result.review) == (0, [])


def test_a_refusal_needs_review(toy, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 10)
    (tmp_path / "toy.py").write_text(SOLUTION)
    (reason,) = toy.mark(sandbox, toy.read(lambda: read_path(tmp_path))).review
    assert "larger than the limit" in reason


def test_a_student_reads_each_reason_once(toy, tmp_path):
    folder = unpack(TOY.master("toy"), toy, tmp_path)
    archives.write_files(folder, {"a.py": SOLUTION.encode("utf-16"), "b.py": (SOLUTION + CONFLICT).encode()})
    (folder / "c.zip").write_bytes(archives.write_zip({"toy.pdf": b"%PDF"}))
    for command, file, reason in [
        ("check", "a.py", "damaged"),
        ("check", "c.zip", "toy.pdf"),
        ("check", "b.py", "unfinished"),
        ("submit", "b.py", "unfinished"),
    ]:
        done = run_in(folder, command, file)
        assert (done.stdout + done.stderr).count(reason) == 1, done


def test_a_students_markdown_or_oddly_named_file_is_packed(toy, tmp_path):
    folder = unpack(TOY.master("toy"), toy, tmp_path)
    (folder / "mine.md").write_text(f"```python\n{SOLUTION}```\n")
    (folder / os.fsdecode(b"zo\xeb.py")).write_text(SOLUTION)
    for arguments in (["mine.md"], []):
        done = run_in(folder, "submit", *arguments)
        assert "All public tests pass" in done.stdout, done


def test_names_that_are_not_utf8(tmp_path):
    odd = os.fsdecode(b"zo\xeb")
    files = {
        f"class/hw-{odd}1.py": SOLUTION,
        f"class/hw-{odd}2/{odd}/{odd}.ipynb": notebook(SOLUTION),
        "class/hw-3/toy.py": SOLUTION,
        f"class/hw-3/{odd}.py": "x = 1",
        f"class/hw-3/{odd}/{odd}.csv": "1",
        f"class/hw-{odd}4.zip": archives.write_zip({"toy.py": SOLUTION.encode()}),
        f"{odd}5.py": SOLUTION,
    }
    archives.write_files(tmp_path, as_bytes(files))
    inputs = tmp_path / "class", tmp_path / f"{odd}5.py"
    done = autograder("grade", "toy", *inputs, "--course", TOY.root, "--out", tmp_path / "out", "-j", "1")
    assert (done.returncode, done.stderr) == (0, "")
    assert [(row["status"], float(row["score"])) for row in grades(tmp_path / "out").values()] == [("ok", 6)] * 5
