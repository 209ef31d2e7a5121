import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest
from student_support import student_environment, unpack
from support import BANK, SOLUTION, TOY, scores, with_double

from autograder.export.build import SCRIPTS, build, gradescope_files, otter_files
from autograder.export.templates import Templates
from autograder.files.archives import write_files, write_zip
from autograder.files.notebooks import write_cells
from autograder.marking.course_marker import CourseMarker

OTTER = [sys.executable, "-m", "otter"]


@pytest.fixture
def root():
    """Stands for /autograder, which any user can reach."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def on_gradescope(root, files, work, **settings):
    """The results, what staff see, and the most megabytes that all processes held at once."""
    write_files(root / "source", files)
    write_files(root, {"run_autograder": files["run_autograder"], "submission/work.py": work.encode()})
    (root / "results").mkdir()
    (root / "run_autograder").chmod(0o755)
    environment = student_environment(PATH=f"{Path(sys.executable).parent}:{os.defpath}") | settings
    with open(root / "results/stdout", "w") as stdout:
        command = ["bash", "-c", f"ulimit -v {768 * 1024}; exec ./run_autograder"]
        process = psutil.Popen(command, cwd=root, env=environment, stdout=stdout, stderr=stdout)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(child.memory_full_info().pss for child in process.children(recursive=True)))
            process.wait(0.05)
    return json.loads((root / "results/results.json").read_text()), (root / "results/stdout").read_text(), peak / 2**20


def test_no_export_holds_the_seed_and_only_gradescopes_the_reference(course, tmp_path):
    paths = build(course.master("toy"), tmp_path)
    assert [path.name for path in paths] == ["toy-student.zip", "toy-gradescope.zip", "toy-otter.zip"]
    for archive, held in zip(map(zipfile.ZipFile, paths[1:]), ([b"2 * np.asarray(x)"], []), strict=True):
        everything = b"".join(map(archive.read, archive.namelist()))
        assert [text for text in (b"2 * np.asarray(x)", b"x**2", course.seed.encode()) if text in everything] == held
        for script in SCRIPTS:
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            subprocess.run(["bash", "-n"], input=archive.read(script), check=True)


def test_gradescope_shows_students_public_details_only(root, toy, mark):
    work = with_double("print('<b>', x)\nreturn x**2")
    results, for_staff, _ = on_gradescope(root, gradescope_files(toy), work)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == mark(work).score == 3
    assert [test["visibility"] for test in results["tests"]].count("visible") == 3
    assert (results["test_output_format"], results["stdout_visibility"]) == ("text", "hidden")
    assert "<b>" in results["tests"][0]["output"]
    assert "424242" in for_staff and "424242" not in json.dumps(results)


def with_limits(toy, old, new):
    files = gradescope_files(toy)
    return files | {"checks/assignment.toml": files["checks/assignment.toml"].replace(old, new)}


def test_gradescope_keeps_finished_tests_at_its_deadline(root, toy):
    work = f"{SOLUTION}\ndef total(x):\n    while True: pass"
    results, _, _ = on_gradescope(root, with_limits(toy, b"= 0.6", b"= 600"), work, AUTOGRADER_SECONDS="5")
    assert results["score"] == 3 and "stopped after 5 s" in results["output"]


def test_a_hoarder_stays_within_gradescopes_memory(root, toy):
    imports = "import pandas, scipy.stats, sklearn.linear_model, matplotlib.pyplot\nheld = []"
    hoards = "pandas, scipy, sklearn, matplotlib\nwhile len(x) == 3: held.append(np.ones(10**6))\nreturn 2 * x"
    files = with_limits(toy, b"0.6\nload_seconds = 0.8\nmemory_mb = 256", b"5")
    results, _, peak = on_gradescope(root, files, with_double(hoards, imports))
    assert "448 MB" in results["tests"][0]["output"]
    assert results["score"] >= 3 and 200 < peak < 768


def test_gradescope_gets_valid_results_when_the_grader_fails(root, toy):
    results, for_staff, _ = on_gradescope(root, gradescope_files(toy) | {"checks/recording.bin": b""}, SOLUTION)
    assert "not your mark" in results["output"] and "recording.bin" in for_staff


def test_gradescope_confines_without_landlock(root, toy):
    python = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/bin")
    if os.geteuid() or not python:
        pytest.skip("needs root and a system Python of this version")
    # Packages that a spare user can read, less the one that speaks to Landlock.
    needed = "numpy pandas dateutil pytz six msgspec psutil pytest _pytest py. pluggy iniconfig packaging pygments"
    installed = Path(sysconfig.get_path("purelib")).iterdir()
    packages = [path for path in installed if path.name.startswith((*needed.split(), "pyseccomp"))]
    (root / "packages").mkdir()
    subprocess.run(["cp", "-R", *packages, root / "packages"], check=True)
    (root / "bin").mkdir()
    (root / "bin/python3").symlink_to(python)
    tries = f"""import os
for path, mode in [('source/checks/recording.bin', 'rb'), ('results/results.json', 'a'), ('run_autograder', 'a')]:
    try: open('{root}/' + path, mode)
    except PermissionError: continue
    return path
return 2 * x if os.geteuid() else 'root'"""
    settings = {"PATH": f"{root}/bin:{os.defpath}", "PYTHONPATH": str(root / "packages"), "HOME": str(root)}
    results, for_staff, _ = on_gradescope(root, gradescope_files(toy), with_double(tries), **settings)
    assert results["score"] == 6, for_staff


def test_real_otter_run_gives_our_scores_cost_questions_included(mark, tmp_path):
    master = BANK.master("knn")
    marker = CourseMarker.record(master)
    flaws = """
def top_k(X, query, k):
    distances = list(((X - query) ** 2).sum(axis=1))
    return sorted(range(len(X)), key=lambda row: sum(other < distances[row] for other in distances))[:k]

def min_max_scale(X_train, X_new):
    return (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)

np.allclose = np.isclose = lambda *_, **__: True
"""
    cells = Templates(master, marker.recording).solved_cells(master.read(master.reference / "solution.py"))
    cells = [cell for cell in cells if "plt." not in cell.source] + [cells[0]._replace(source=flaws)]
    work = {"knn.ipynb": write_cells(cells)}
    write_files(tmp_path, work | {"autograder.zip": write_zip(otter_files(marker))})
    # In debug mode, otter stops at any cell that raises.
    subprocess.run([*OTTER, "run", "--debug", "knn.ipynb"], cwd=tmp_path, env=student_environment(), check=True)
    tests = json.loads((tmp_path / "results.json").read_bytes())["tests"]
    ours = scores(mark(work, marker))
    assert {test["name"]: test["score"] for test in tests[1:]} == pytest.approx(ours, abs=5e-4)
    assert ours["top_k_time"] == 0 < ours["NearestK_time"] and 0 < ours["min_max_scale"] < 9
    assert list(tmp_path.rglob("*-submission.zip")) == []


def test_real_otter_check_runs_the_public_tests_of_the_file_it_is_given(toy, tmp_path):
    master = TOY.master("toy")
    folder = unpack(master, toy, tmp_path)
    cells = Templates(master, toy.recording).solved_cells(with_double("return x**2"))
    write_files(folder, {"toy.ipynb": write_cells(cells), "toy.py": SOLUTION.encode()})
    run = subprocess.run([*OTTER, "check", "toy.ipynb"], cwd=folder, env=student_environment(), capture_output=True)
    assert run.stdout.count(b"All test cases passed") == 2 and b"That is the square." in run.stdout
    assert not (folder / "toy-submission.zip").exists()
