import dataclasses
import os
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from student_support import unpack
from support import BANK, SOLUTION, notebook, with_double

from autograder.files.archives import read_path, write_files
from autograder.marking.comparing import close
from autograder.marking.course_marker import CourseMarker
from autograder.marking.display import named_arguments
from autograder.protocol import wire
from autograder.protocol.handles import Handle
from autograder.reports.notebook import check_html
from autograder.source.documents import read_documents
from autograder.student.packing import pack, remember_kernel
from autograder.student.replay import Replay, short_id
from autograder.student.workspace import Workspace

WRONG = with_double("return x")


@pytest.fixture
def workspace(folder, toy, sandbox):
    return Workspace(folder, toy.public(), sandbox)


def save(folder, files):
    """In this order, a minute apart."""
    for minute, (name, content) in enumerate(files.items(), 1):
        write_files(folder, {name: content.encode() if isinstance(content, str) else content})
        os.utime(folder / name, (2e9 + 60 * minute,) * 2)


@pytest.mark.parametrize(
    ("files", "chosen", "also"),
    [
        ({"toy.py": SOLUTION, "scratch.py": "from toy import double\nprint(double(1))"}, "toy.py", ""),
        ({"toy.ipynb": notebook(SOLUTION), "toy.py": "def double(x):\n    pass"}, "toy.ipynb", ""),
        ({"toy.ipynb": notebook(SOLUTION), "toy.py": WRONG}, "toy.py", "toy.ipynb"),
        ({"toy.py": WRONG, "toy.ipynb": notebook(SOLUTION)}, "toy.ipynb", "toy.py"),
        ({"toy.ipynb": notebook("%run toy.py"), "toy.py": SOLUTION}, "toy.ipynb", ""),
        ({"toy (1).ipynb": notebook(SOLUTION), "lecture.ipynb": notebook("x = 1")}, "toy (1).ipynb", ""),
        ({"toy.py": "def double(x)\n    return 2 * x"}, "toy.py", ""),
        ({"toy.py": SOLUTION, "toy.ipynb": '{"cells": ['}, "toy.py", "toy.ipynb"),
    ],
)
def test_the_file_with_answers_that_was_saved_last_is_checked(workspace, files, chosen, also):
    save(workspace.folder, files)
    work = workspace.work(None)
    assert work.name == chosen
    assert also in work.review and bool(work.review) == bool(also)


def test_submit_packs_what_the_code_uses_and_nothing_else_of_a_crowded_folder(workspace):
    before = "import json\nfrom tools.scale import factor\nopen('data/prices.csv')\nunused = '../diary.txt'"
    mine = {
        "tools/scale.py": "from constants import NAME\nfactor = int(open(NAME).read())",
        "constants.py": "NAME = 'notes/two.txt'",
        "notes/two.txt": "2",
    }
    crowd = {f"photos/{n}.jpg": "" for n in range(2100)} | {"notes/private.txt": "", "../diary.txt": ""}
    save(workspace.folder, {"final v2.py": with_double("return factor * x", before)} | mine | crowd)
    for _ in range(2):  # the first zip must not get into the second
        report = pack(workspace, None)
        assert report.result.passed and report.warnings == []
        assert sorted(zipfile.ZipFile(workspace.folder / "toy-submission.zip").namelist()) == sorted([*mine, "toy.py"])


def test_submit_packs_the_better_of_two_and_warns(workspace):
    marker = workspace.marker
    settings = replace(marker.settings, listed_written={"why": 1, "how": 1})
    workspace = dataclasses.replace(workspace, marker=dataclasses.replace(marker, settings=settings))
    save(workspace.folder, {"toy.py": SOLUTION})
    remember_kernel(workspace, workspace.check(workspace.work(None)).result)
    save(workspace.folder, {"toy.py": f"{WRONG}\n# Answer (how):\n# So.", "toy.ipynb": notebook("total = len")})
    report = pack(workspace, None)
    assert report.contents == ["toy.py"]
    left_out, kernel, written = report.warnings
    assert "toy.ipynb" in left_out and "graded: double." in kernel and "`why` is empty" in written


def test_submit_packs_linked_images_and_answers_from_the_other_file(course, essay, sandbox, tmp_path):
    master = course.master("toy")
    marker = CourseMarker.record(master)
    folder = unpack(master, marker, tmp_path)
    workspace, blank = Workspace(folder, marker.public(), sandbox), (folder / "toy.ipynb").read_text()
    text = "Because ![](figures/a.png) and ![](../outside.png) and ![](gone.png) and [this](gone.pdf), as in notes.pdf."
    save(
        folder,
        {
            "notes.pdf": "C",
            "figures/a.png": "A",
            "../outside.png": "B",
            "toy.ipynb": blank.replace("Write your answer here.", text),
        },
    )
    for name, work in [
        ("toy.py", SOLUTION),
        ("mine.ipynb", blank.replace("Write your answer here.", text).replace("raise NotImplementedError", "return 1")),
    ]:
        save(folder, {name: work})
        report = pack(workspace, folder / name)
        documents, pictures = read_documents(read_path(Path(report.packed)))
        assert sorted(pictures.values()) == [b"A", b"B", b"C"] and [
            Path(d.name).name for d in documents if d.stored
        ] == ["notes.pdf"]
        assert "Packed answer `why` (" in report.text() and "Because [image] and [image]" in report.text()
        assert "shows gone.png, gone.pdf, which the marker will not see" in report.text()
        assert marker.read(lambda report=report: read_path(Path(report.packed))).review == ""
    assert not any("last saved" in warning for warning in report.warnings)
    os.utime(folder / "mine.ipynb", (time.time() - 60,) * 2)
    remember_kernel(workspace, report.result)  # it was in use after that save
    assert "mine.ipynb was last saved at" in pack(workspace, folder / "mine.ipynb").text()


def test_a_snippet_reproduces_a_failure_of_an_object(workspace):
    save(workspace.folder, {"toy.py": (source := SOLUTION.replace("self.sum = start", "self.sum = 0"))})
    report = workspace.check(workspace.work(None))
    *steps, last = report.snippet.split("\n")
    exec("\n".join([source, *steps]), namespace := {})
    assert str(eval(last, namespace)) == report.focus[1].failure.got == "6"


@pytest.mark.parametrize("slug", BANK.slugs[:2])
def test_snippets_give_the_reference_its_recorded_answers(reference, slug):
    cases = [case for q in CourseMarker.record(BANK.master(slug)).public().recording.questions for case in q.cases]
    by_name = {short_id(case): case for case in cases}

    def inputs(id, number):
        answer = by_name[id].answers[number - 1]
        return named_arguments(answer.call, answer.parameters)

    namespace = vars(reference(slug)) | {"np": np, "inputs": inputs}
    whole = [case for case in cases if not case.metered and not any(answer.live for answer in case.answers)]
    snippets = {case.id: Replay(case, range(len(case.answers))).snippet() for case in whole}
    assert sum(map(bool, snippets.values())) > 0.8 * len(snippets)
    for case in cases:
        want = wire.decode(case.answers[-1].value)
        compared = all(answer.compared for answer in case.answers)
        if snippets.get(case.id) and compared and want is not None and not isinstance(want, Handle):
            *steps, last = snippets[case.id].removeprefix("from autograder import inputs\n").split("\n")
            exec("\n".join(steps), namespace)
            close()(wire.decode(wire.encode(eval(last, namespace))), want, ())


def test_the_snippet_is_of_the_call_that_failed_though_another_looks_the_same(course, sandbox, tmp_path):
    with open(course.root / "assignments/toy/test_public.py", "a") as file:
        file.write(
            "@question('total')\ndef test_twice(expect):\n    x = np.zeros(999)\n    expect.total(x)\n"
            "    x[500] = 1\n    expect.total(x)\n"
        )
    workspace = Workspace(tmp_path, CourseMarker.record(course.master("toy")).public(), sandbox)
    save(tmp_path, {"toy.py": SOLUTION.replace("np.sum(x)", "np.sum(x[:9])")})
    assert "inputs('test_twice', 2)" in workspace.check(workspace.work(None)).snippet


def test_a_students_text_stays_text_in_a_notebook(workspace):
    save(workspace.folder, {"toy.py": with_double("print('<img src=x>')\nraise ValueError('<b>')")})
    html = check_html(workspace.check(workspace.work(None)))
    assert "&lt;img src=x&gt;" in html and "<img" not in html and "<b>" not in html
