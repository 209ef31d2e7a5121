"""A zip from each older otter, graded by that otter and by us."""

import json

import pytest
from otter_support import GRADER, cells, mark, ok, raising, true

from autograder.files.archives import write_files
from autograder.foreign.otter.marker import OtterMarker

pytestmark = pytest.mark.installs


@pytest.mark.parametrize("version", ["3.3.0", "4.4.1", "5.7.1", "6.1.6"])
def test_its_zip_scores_as_it_does_under_that_otter(sandbox, peer, tmp_path, version):
    run = peer(f"otter-grader[grading]=={version}", "click", "ipykernel", "ipython<9", "numpy", "setuptools<80")
    priced = {"code": ">>> birds\n4", "points": 2, "hidden": True}
    tests = {
        "shared": true("shared", "birds == 3", "birds == 4", "birds", points=3),
        "listed": true("listed", "birds == 3", "birds == 4", points=[1, 4]),
        "priced": ok("priced", priced, ">>> birds\n3", points=3),
        "whole": true("whole", "birds == 3", "birds == 4", points=2, all_or_nothing=True),
        "early": true("early", "count == 1"),
        "file": true("file", "words == 'a b'"),
        "seeded": true("seeded", "draw == 47"),
        "after_error": true("after_error", "later"),
    }
    if version.startswith("3"):
        tests = {name: source.removeprefix("OK_FORMAT = True\n") for name, source in tests.items()}
    else:
        tests["raises"] = raising("raises", ("points=2", "birds", "assert birds == 3"), ("points=1", "", "1 / 0"))
    work = cells(
        GRADER,
        "import numpy as np\nbirds, count = 3, 1",
        "grader.check('early')",
        "count = 2\nwords = open('words.txt').read()",
        "draw = np.random.randint(100)",
        "1 / 0",
        "later = True",
    )
    files = {f"tests/{name}.py": source for name, source in tests.items()}
    files |= {"words.txt": "a b", "otter_config.json": '{"seed": 7}', "class/hw.ipynb": work}
    write_files(tmp_path, {name: text.encode() for name, text in files.items()})
    run(tmp_path, "otter", "generate", "words.txt")
    run(tmp_path, "otter", "run", "class/hw.ipynb")

    entries = json.loads((tmp_path / "results.json").read_text())["tests"]
    theirs = {entry["name"]: (entry["score"], entry["max_score"]) for entry in entries if entry["name"] in tests}
    marker = OtterMarker(tmp_path / "autograder.zip")
    marker.check_needs([marker.choose({"hw.ipynb": work.encode()})])
    result = mark(sandbox, tmp_path / "autograder.zip", work)
    assert {question.id: (question.score, question.points) for question in result.questions} == theirs
    assert theirs.keys() == tests.keys() and theirs["seeded"] == (1, 1) and not result.review
    assert [notice for notice in marker.assignment.notices if "Python" not in notice] == []
