"""What a worker meets on Windows and macOS, as far as Linux can show it. `make platforms` runs the rest."""

import sys
from types import SimpleNamespace

import psutil
import pytest
from support import FULL, first_failure, scores, with_double

from autograder.model.errors import Trouble
from autograder.sandbox import sleep, worker
from autograder.sandbox.host import Sandbox

# Like python.exe in a virtual environment: the real Python is its child, and it passes on the exit code.
LAUNCHER = f"""#!{sys.executable}
import subprocess, sys
sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))
"""


@pytest.fixture
def spawning():
    with Sandbox(method="spawn") as sandbox:
        yield sandbox


@pytest.fixture
def python(tmp_path, spawning):
    """Has workers started by this script."""

    def use(script):
        (path := tmp_path / "python").write_text(script)
        path.chmod(0o755)
        spawning.python = str(path)

    return use


@pytest.mark.parametrize(
    ("body", "message"),
    [("while True: pass", "0.6 s of CPU time"), ("kept = np.ones(4 * 10**7)\nwhile True: pass", "256 MB of memory")],
    ids=["time", "memory"],
)
def test_the_worker_is_watched_and_ended_and_not_its_launcher(mark, toy, spawning, python, tmp_path, body, message):
    python(LAUNCHER)
    work = with_double(
        f"if len(x) != 3: return 2 * x\nopen(r'{tmp_path}/pid', 'w').write(str(os.getpid()))\n{body}", "import os"
    )
    marker = toy.limited(seconds=20) if "memory" in message else toy
    assert message in first_failure(mark(work, marker, spawning, only=["double"])).failure.message
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_slow_library_counts_against_no_limit(mark, spawning, tmp_path, monkeypatch):
    (tmp_path / "sympy.py").write_text("import time\nkept = b'x' * 300 * 2**20\ntime.sleep(1.2)\nloaded = True")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    result = mark(with_double("return 2 * x * sympy.loaded", "import sympy"), sandbox=spawning, only=["double"])
    assert scores(result) == {"double": FULL["double"]}


def test_a_worker_that_cannot_start_is_no_mark(toy, spawning, python):
    python("#!/bin/sh\nexit 1")
    with pytest.raises(Trouble, match="while it was being started"):
        spawning.start(None, toy.settings.limits)


def test_a_worker_that_cannot_be_watched_is_no_mark(mark, spawning, monkeypatch):
    def refuse(_):
        raise OSError("no such call")

    monkeypatch.setattr(psutil.Process, "num_threads", refuse)
    with pytest.raises(Trouble, match="could not be watched"):
        mark(with_double("while True: pass"), sandbox=spawning)


@pytest.fixture
def machine(monkeypatch):
    """One that tells no thread's state. Between two looks, its processors are idle for the given seconds."""

    def set_up(idle):
        totals = (SimpleNamespace(idle=idle * look) for look in range(10**9))
        monkeypatch.setattr(psutil, "cpu_times", totals.__next__)
        monkeypatch.setattr(worker, "sleep_since_now", sleep.InferredSleep)

    return set_up


# From outside, there, a sleep cannot be told from a wait for a processor.
def pausing(seconds):
    return with_double("while pauses: time.sleep(pauses.pop())\nreturn 2 * x", f"import time\npauses = {seconds}")


def test_a_wait_on_a_busy_machine_is_not_sleep(mark, machine):
    machine(idle=0)
    assert scores(mark(pausing([1.5]))) == FULL


@pytest.mark.parametrize("seconds", ["[1000]", "[0.01] * 10**5"], ids=["one sleep", "many short ones"])
def test_sleep_beside_an_idle_processor_is_stopped(mark, machine, seconds):
    machine(idle=1)
    assert "waited for more than 0.6 s" in first_failure(mark(pausing(seconds))).failure.message


def test_a_long_sleep_is_stopped_on_a_busy_machine_too(mark, machine, monkeypatch):
    machine(idle=0)
    monkeypatch.setattr(sleep, "_LONGEST_WAIT_FOR_A_PROCESSOR", 0.5)
    assert "waited for more than 0.6 s" in first_failure(mark(pausing([1000]))).failure.message
