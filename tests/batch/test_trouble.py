"""The grader's own trouble is tried again, or is an error. It never becomes a mark."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest
from support import FULL, ROOT, SOLUTION, TOY, autograder, grades, scores, wait_for, with_double

from autograder.cli import main
from autograder.files.archives import STORE
from autograder.sandbox import worker

COMMAND = [sys.executable, "-m", "autograder", "grade", "toy", "class", "--out", "out", "--course", "course"]
# Says that it has begun, and waits until it is let go.
HELD = with_double(
    "if len(x) == 3:\n    open('busy', 'w').close()\n    while not os.path.exists('go'): time.sleep(0.01)"
    "\nreturn 2 * x",
    "import os, time",
)


def row(folder):
    [found] = grades(folder / "out").values()
    return found["status"], found["score"]


@pytest.fixture
def start(tmp_path, course):
    """Starts the grader, with a temporary folder of its own."""
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    return lambda *more, **options: psutil.Popen([*COMMAND, *more], cwd=tmp_path, env=environment, **options)


@pytest.fixture
def unhurried(course):
    settings = course.root / "assignments/toy/assignment.toml"
    settings.write_text(settings.read_text().replace("seconds = 0.6", "seconds = 60"))


def held_worker(grader, tmp_path):
    busy = wait_for(lambda: next(tmp_path.glob("tmp/*/work/busy"), None))
    busy.unlink()
    inside = (p for p in grader.children(recursive=True) if p.as_dict(["cwd"])["cwd"] == str(busy.parent))
    return next(inside), busy.with_name("go")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("victim", ["worker", "warm process"])
def test_a_process_killed_from_outside_costs_nothing(start, unhurried, write, tmp_path, ending, victim):
    write({"class/a.py": HELD})
    grader = start()
    process, _ = held_worker(grader, tmp_path)
    (process if victim == "worker" else process.parent()).send_signal(ending)
    held_worker(grader, tmp_path)[1].touch()
    assert (grader.wait(), row(tmp_path)) == (0, ("ok", "6"))


def test_a_worker_that_is_always_killed_is_an_error_and_is_not_stored(start, unhurried, write, tmp_path):
    write({"class/a.py": HELD})
    grader = start()
    for _ in range(3):
        held_worker(grader, tmp_path)[0].kill()
    assert (grader.wait(), row(tmp_path)) == (1, ("error", ""))
    grader = start()
    held_worker(grader, tmp_path)[1].touch()
    assert (grader.wait(), row(tmp_path)) == (0, ("ok", "6"))


def test_a_killed_grading_process_costs_nothing(start, unhurried, write, tmp_path):
    write({"class/a.py": HELD, "class/b.py": SOLUTION})
    grader = start("-j", "2")
    held_worker(grader, tmp_path)
    for fork in [child for child in grader.children() if child.cmdline() == grader.cmdline()]:
        fork.kill()
    held_worker(grader, tmp_path)[1].touch()
    assert grader.wait() == 0
    assert [row["score"] for row in grades(tmp_path / "out").values()] == ["6", "6"]


def test_a_paused_or_slow_grader_costs_nothing(mark, monkeypatch):
    """The grader stalls before each of its messages, and its clock then leaps an hour."""
    send, now, leaps = worker.Worker._send, time.monotonic, []

    def stalling(self, value):
        time.sleep(0.002)
        leaps.append(3600)
        send(self, value)

    monkeypatch.setattr(worker.Worker, "_send", stalling)
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(leaps))
    assert scores(mark({"toy.py": SOLUTION} | {f"images/{n}.txt": "x" for n in range(40)})) == FULL


@pytest.mark.parametrize("when", ["moving in", "running"])
def test_a_full_disk_is_an_error(tmp_path, course, write, when):
    if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    saves = with_double("with open('cache', 'wb') as file: file.write(bytes(10**6))\nreturn 2 * x")
    work = {"class/a/toy.py": saves} if when == "running" else {"class/a/toy.py": SOLUTION, "class/a/x": "x" * 10**6}
    write(work | {"small/.keep": ""})
    script = 'mount -t tmpfs -o size=128k tmpfs small && TMPDIR=$PWD/small exec "$@"'
    run = subprocess.run(["unshare", "-m", "sh", "-c", script, "-", *COMMAND], cwd=tmp_path, capture_output=True)
    assert (run.returncode, row(tmp_path)) == (1, ("error", ""))
    subprocess.run(COMMAND, cwd=tmp_path, check=True)
    assert row(tmp_path) == ("ok", "6")


def test_an_interrupt_at_any_moment_leaves_nothing(start, unhurried, write, tmp_path):
    write({"class/a.py": HELD, "class/b.py": HELD + "\n"})
    chance = random.Random(0)
    for _ in range(8):
        grader = start("-j", "2", stderr=subprocess.PIPE, start_new_session=True)
        wait_for(lambda: (tmp_path / "out").exists())
        time.sleep(chance.random() ** 2)
        os.killpg(grader.pid, signal.SIGINT)
        assert (grader.communicate()[1], grader.returncode) == (b"", 130)
        assert not [*(tmp_path / "tmp").iterdir(), *tmp_path.glob("out")]


@pytest.mark.parametrize("swallow", ["try: stop()\nexcept BaseException: pass", "type('A', (), {'__del__': stop})()"])
def test_an_interrupt_that_is_swallowed_comes_again(start, unhurried, course, write, tmp_path, swallow):
    tests = course.root / "assignments/toy/test_public.py"
    stop = "import signal\ndef stop(*_): signal.raise_signal(signal.SIGINT)"
    tests.write_text(f"{tests.read_text()}\n{stop}\n{swallow}\n")
    write({"class/a.py": HELD})
    grader = start(stderr=subprocess.PIPE)
    assert (grader.communicate()[1], grader.returncode) == (b"", 130)
    assert not [*(tmp_path / "tmp").iterdir(), *tmp_path.glob("out")]


@pytest.mark.parametrize("column", ["summary", "fingerprints", "result", "sources", "value"])
def test_a_damaged_result_is_marked_again(grade, write, column):
    write({"class/a.py": SOLUTION})
    grade("class")
    with contextlib.closing(sqlite3.connect(f"out/{STORE}")) as database, database:
        database.execute(f"UPDATE {'documents' if column == 'value' else 'results'} SET {column} = x'0102030405'")
        database.execute("UPDATE notes SET value = x'01' WHERE name NOT LIKE 'blank/%'")
    assert "Graded 1:" in grade("class")
    assert row(Path()) == ("ok", "6")


def test_thousands_of_inputs(tmp_path, write):
    names = [f"a/folder/with/rather/a/long/name/as/downloads/have/{'x' * 40}{n}.py" for n in range(3000)]
    write(dict.fromkeys(names, ""))
    run = autograder("grade", "toy", *names, "--out", "out", "--course", TOY.root, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert len(grades(tmp_path / "out")) == 3000


def test_packages_on_the_python_path_inside_a_course(tmp_path, write):
    write({"a.py": SOLUTION})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), sysconfig.get_path("purelib")])}
    arguments = ["grade", "toy", "a.py", "--out", "out", "--course", TOY.root]
    run = autograder(*arguments, python=tmp_path / "bare/bin/python", cwd=tmp_path, env=environment)
    assert (run.stderr, row(tmp_path)) == ("", ("ok", "6"))


def test_a_folder_remembers_its_course(tmp_path, course, write, monkeypatch, capsys):
    for folder in ("assignments", "reference"):
        (course.root / folder / "toy").rename(course.root / folder / "knn")
    write({"class/a.py": SOLUTION})
    monkeypatch.chdir(tmp_path)
    command = ["grade", "knn", "class", "--out", "out"]
    assert main([*command, "--course", "course"]) == main(command) == 0
    assert row(tmp_path) == ("ok", "6") and str(course.root) in capsys.readouterr().out
    shutil.rmtree(course.root)
    assert main(command) == 2 and "--course" in capsys.readouterr().err
    assert main([*command[:-1], "fresh"]) == 0 and "bundled bank" in capsys.readouterr().out
