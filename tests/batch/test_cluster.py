"""A real Dask scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import ROOT, SOLUTION, grades, wait_for, with_double

from autograder.batch import machines
from autograder.cli import main
from autograder.files.archives import write_zip


def start(folder, program, *arguments, **variables):
    folder.mkdir()
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1", "--no-dashboard"]
    environment = os.environ | {"TMPDIR": str(folder)} | variables
    return psutil.Popen([*command, *arguments], cwd=folder, env=environment, stderr=subprocess.DEVNULL)


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, and two workers."""
    note = tmp_path / "scheduler.json"
    options = ["--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", note]
    processes = [start(tmp_path / "scheduler", "scheduler", *options)]
    try:
        wait_for(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        options = [address, "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
        processes += [start(tmp_path / f"worker{n}", "worker", *options) for n in range(2)]
        yield address, processes[1:]
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(processes)


def test_a_cluster_gives_the_same_grades_though_a_worker_is_killed(dask, grade, write, course, tmp_path):
    address, workers = dask
    bodies = [
        "return 2 * x",
        "return x",
        "open('busy', 'w')\nwhile True: pass",
        f"open('{course.seed_file}')\nreturn 2*x",
    ]
    write({f"class/s{n:02}.py": with_double(bodies[n % 4]) + f"# {n}" for n in range(12)})
    grade("class", out="local")

    arguments = ["grade", "toy", "class", "--out", "out", "--course", course.root, "--scheduler", address]
    with subprocess.Popen([sys.executable, "-m", "autograder", *arguments], stdout=subprocess.DEVNULL) as grader:
        busy = []
        wait_for(lambda: busy.extend(tmp_path.glob("worker*/autograder-*/work/busy")) or busy)
        doomed = workers[int(busy[0].parents[2].name[-1])]
        orphans = doomed.children(recursive=True)
        doomed.kill()
    assert grader.returncode == 0
    assert Path("out/grades.csv").read_bytes() == Path("local/grades.csv").read_bytes()
    assert [row["double"] for row in grades(Path("out")).values()] == ["3", "0", "0", "0"] * 3
    wait_for(lambda: not list(tmp_path.glob("worker*/autograder-*")))
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in orphans))

    test = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q'\n"
    test += "@test_case(points=2)\ndef test_q(double):\n    assert double(2) == 4\n"
    write({"otter.zip": write_zip({"tests/q.py": test.encode()}), "one/a.py": SOLUTION})
    assert main(["grade", "otter.zip", "one", "--out", "otter", "--scheduler", address]) == 0
    assert grades(Path("otter"))["a"]["score"] == "2"


def test_a_worker_of_another_version_that_joins_late_is_refused(dask, write, course, tmp_path):
    address, workers = dask
    engine = shutil.copytree(ROOT / "autograder", tmp_path / "other/autograder")
    (engine / "model/errors.py").write_text((engine / "model/errors.py").read_text() + "\n")
    write({f"class/s{n}.py": with_double("open('busy', 'w')\nwhile True: pass") + f"# {n}" for n in range(40)})
    arguments = ["grade", "toy", "class", "--out", "out", "--course", course.root, "--scheduler", address]
    with subprocess.Popen(
        [sys.executable, "-m", "autograder", *arguments], cwd=tmp_path, stderr=subprocess.PIPE
    ) as run:
        wait_for(lambda: list(tmp_path.glob("worker*/autograder-*/work/busy")))
        for worker in workers:
            worker.kill()
        options = [address, "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
        workers.append(late := start(tmp_path / "late", "worker", *options, PYTHONPATH=str(engine.parent)))
        complaint = run.stderr.read()
    late.kill()
    assert run.returncode == 2 and b"lacks this version" in complaint


def test_a_cluster_without_workers_is_named(dask, grade, write, monkeypatch):
    address, workers = dask
    for worker in workers:
        worker.kill()
    monkeypatch.setattr(machines, "_PATIENCE_SECONDS", 1)
    write({"a.py": SOLUTION})
    assert "No scheduler with a worker answers" in grade("a.py", "--scheduler", address, status=2)
