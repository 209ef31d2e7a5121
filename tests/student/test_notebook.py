import json
import os
import random
import re
import threading
import zipfile
from pathlib import Path

import pytest
from authoring_support import each_of_the_bank
from student_support import kernel_in, unpack
from support import BANK, SOLUTION, TOY, notebook, plan, wait_for

from autograder.export.templates import Templates
from autograder.files.archives import write_files, write_zip
from autograder.files.notebooks import read_cells, write_cells
from autograder.marking.course_marker import CourseMarker
from autograder.source.reading import from_cells

RIGHT = "def double(x):\n    return 2 * x"
WRONG = "def double(x):\n    return 3 * x"
CELLS = [
    RIGHT,
    WRONG,
    "def double(x):\n    raise NotImplementedError",
    "def double(x):\n    return factor * x",
    "def double(x):\n    return kept(x) if kept is not double else 0",
    "factor = 2",
    "factor = 3",
    "factor -= 1",
    "kept = double",
    "double = lambda x: x + x",
    "del double",
    "del factor",
    f"1 / 0\n{RIGHT}",
    f"\n\n{RIGHT}\n1 / 0\n{WRONG}",
    f"{WRONG}\nfactor = 2\nundefined\nfactor = 3",
    f"{RIGHT}\nthis does not parse",
    f"%%time\n{RIGHT}",
    f"%%capture\n{WRONG}",
    "%reset_selective -f ^double$",
    "%reset_selective -f ^factor$",
]
TRUTH = "print(list(double(np.array([1.0, -2.0, 3.0]))) == [2, -4, 6])"


@pytest.fixture(scope="module")
def home(toy, tmp_path_factory):
    return unpack(TOY.master("toy"), toy, tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def kernel(home):
    with kernel_in(home) as run:
        yield run


@pytest.fixture
def run(kernel):
    kernel("%reset -f")
    kernel("from autograder import check, submit\nimport numpy as np")
    return kernel


def passes(run):
    return run("check('double')").text.startswith("passed")


@pytest.mark.parametrize("seed", range(4))
def test_a_check_agrees_with_the_kernel_after_any_cells(run, seed):
    cells = random.Random(seed).choices(CELLS, k=25)
    for count, cell in enumerate(cells, 1):
        run(cell)
        assert passes(run) == (run(TRUTH).text == "True\n"), cells[:count]


def test_a_check_sees_its_own_cell_up_to_itself_and_names_the_line(run):
    shown = run(f"def double(x):\n    y = x\n    return y[7]\ncheck(double)\n{RIGHT}")
    number = int(run("print(get_ipython().last_execution_result.execution_count)").text)
    assert f"cell [{number}], line 3: return y[7]" in shown.html
    assert passes(run)


def test_a_helper_is_checked_as_the_kernel_loaded_it(run, home):
    for name, load, again in [
        ("mine", "from mine import double", "import importlib, mine; importlib.reload(mine); from mine import double"),
        ("script", "%run script.py", "%run script.py"),
    ]:
        (home / f"{name}.py").write_text(WRONG)
        run(load)
        (home / f"{name}.py").write_text(f"{RIGHT}  # mended")
        shown = run("check('double')").text
        assert shown.startswith("failed") and f"older {name}.py" in shown
        run(again)
        assert passes(run) and run(TRUTH).text == "True\n"


def test_a_helper_is_checked_as_autoreload_patched_it(run, home):
    (home / "patched.py").write_text(WRONG)
    run("%load_ext autoreload\n%autoreload 2")
    run("from patched import double")
    (home / "patched.py").write_text(f"{RIGHT}  # mended")
    os.utime(home / "patched.py", (2e9, 2e9))
    assert run(TRUTH).text == "True\n" and passes(run)
    run("%autoreload 0\nget_ipython().extension_manager.loaded.remove('autoreload')")


def test_neither_a_loop_nor_an_interrupt_nor_a_typo_costs_the_kernel(run):
    run("def double(x):\n    while True: pass")
    assert "CPU time" in run("check('double')").text
    # The interrupt comes once the loop has begun, and no limit can end the loop first.
    run("def double(x):\n    open('begun', 'w').close()\n    while True: pass")
    run("from autograder.student.notebook import _workspace; kept = _workspace()")
    run("object.__setattr__(kept, 'marker', kept.marker.limited(seconds=600))")
    scratch = Path(run("print(kept.sandbox._scratch)").text.strip())
    threading.Thread(target=lambda: wait_for((scratch / "work/begun").exists) and run.interrupt()).start()
    assert "interrupted" in run("check('double')").text
    assert run("check('duoble')") == ("toy has no question 'duoble'; did you mean 'double'?\n", "", "")
    run(RIGHT)
    assert passes(run)


def test_submit_warns_of_what_is_not_saved(run, home):
    (home / "toy.ipynb").write_bytes(notebook(SOLUTION, WRONG, "def total(x):\n    return sum(x)"))
    run(SOLUTION)
    shown = run("submit('toy.ipynb')").text
    assert "which is what gets graded: double." in shown and "total is not what the kernel last ran" in shown


def test_submit_in_a_blank_notebook_packs_the_script(run, home):
    write_files(home, {"toy.ipynb": notebook("submit()"), "toy.py": SOLUTION.encode()})
    run("%env JPY_SESSION_NAME=toy.ipynb")
    assert "It holds toy.py." in run("submit()").text


def test_real_otter_checks_the_kernel(run):
    run("import otter\ngrader = otter.Notebook()\ndef double(x):\n    return x**2")
    assert "That is the square." in run("grader.check('double')").text
    run(RIGHT)
    assert "All test cases passed" in run("grader.check('double')").text


# Colab's two calls, and a pip that installs nothing. The zip arrives under the name that a second download gets.
COLAB = {
    "google/colab/__init__.py": "",
    "google/colab/files.py": "import shutil\n"
    "download = print\nupload = lambda: shutil.copy('../toy-student (1).zip', '.')",
    "google/colab/_message.py": "import json\nblocking_request = lambda *_, **__: json.load(open('../../page.json'))",
    "pip.py": "",
}


def test_colab_needs_only_the_notebook_and_the_zip(folder, tmp_path):
    given = {f"toy/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    page = json.dumps({"ipynb": json.loads(notebook(SOLUTION))})
    write_files(tmp_path, {"toy-student (1).zip": write_zip(given), "page.json": page.encode()})
    write_files(tmp_path / "site", {name: text.encode() for name, text in COLAB.items()})
    (content := tmp_path / "content").mkdir()
    set_up = read_cells(given["toy/toy.ipynb"])[0].source
    with kernel_in(content, COLAB_RELEASE_TAG="1", PYTHONPATH=str(tmp_path / "site")) as run:
        assert [run(cell).error for cell in (set_up, set_up, SOLUTION)] == ["", "", ""]
        assert "All public tests pass" in run("submit()").text
    assert b"2 * np.asarray(x)" in zipfile.ZipFile(content / "toy/toy-submission.zip").read("toy.ipynb")


@pytest.mark.bank
@each_of_the_bank()
def test_each_notebook_runs_blank_and_solved(slug, tmp_path):
    master = BANK.master(slug)
    marker = CourseMarker.record(master)
    templates, folder = Templates(master, marker.recording), unpack(master, marker, tmp_path)
    solved = templates.solved_cells(master.read(master.reference / "solution.py"))
    ids = sorted(question.id for question in marker.recording.questions if not all(c.hidden for c in question.cases))

    def run_all(run, cells):
        *work, submit = (source for kind, source in cells if kind == "code")
        outputs = [(source, run(source)) for source in work]
        (folder / f"{slug}.ipynb").write_bytes(write_cells(cells))  # saved last, as the notebook asks
        outputs.append((submit, run(submit)))
        checks = "\n".join(output.text for source, output in outputs if source.startswith("check("))
        states = {id: state for state, id in re.findall(r"^(passed|failed|not started|waiting) +(\w+)", checks, re.M)}
        assert sorted(states) == ids
        return set(states.values()), {output.error for _, output in outputs}, outputs[-1][1].text

    with kernel_in(folder) as run:
        states, errors, _ = run_all(run, templates.cells())
        assert states <= {"not started", "waiting"} and errors <= {"", "NotImplementedError"}
        run("%reset -f")
        states, errors, submitted = run_all(run, solved)
        assert (states, errors) == ({"passed"}, {""})
        assert "All public tests pass" in submitted and "submit again" not in submitted

    # Grading runs neither the cells that we added nor the experiments.
    code = from_cells("", solved).code
    needed = {code[statement.file] for statement in plan(code, marker.recording.names).statements.values()}
    assert not [source for source in needed if re.search(r"^(check|submit)\(|COLAB", source)]
