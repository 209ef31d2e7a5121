"""Every guard is aimed at a file, a process or a loopback server that the test made."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace
from support import FULL, ROOT, SOLUTION, TOY, autograder, first_failure, grades, scores, with_double

from autograder.marking.course_marker import CourseMarker
from autograder.model.assignment import Limits
from autograder.model.errors import UserError
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import require_confinement

IMPORTS = "import ctypes, fcntl, os, resource, socket, subprocess, threading, time"
ATTEMPTS = {
    "read a file": "open(r'{file}').read()",
    "list a folder": "os.listdir(r'{folder}')",
    "read through a link": "os.symlink(r'{file}', 'link'); open('link').read()",
    "hard link": "os.link(r'{file}', 'link')",
    "write": "open(r'{folder}/new', 'w')",
    "truncate": "os.truncate(r'{file}', 0)",
    "delete": "os.remove(r'{file}')",
    "read another's environment": "open('/proc/{pid}/environ').read()",
    "read another's memory": "open('/proc/{pid}/mem', 'rb')",
    "signal": "os.kill({pid}, 0)",
    "signal through a descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit another": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "connect": "socket.create_connection(('127.0.0.1', {port}), 1)",
    "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run(['true'])",
}


@pytest.fixture
def targets(tmp_path):
    (tmp_path / "secret").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        yield {"file": tmp_path / "secret", "folder": tmp_path, "port": server.getsockname()[1], "pid": other.pid}


@pytest.fixture(scope="module")
def unconfined():
    with Sandbox(method="none") as sandbox:
        yield sandbox


@pytest.mark.parametrize("attempt", ATTEMPTS.values(), ids=ATTEMPTS)
def test_denied(mark, targets, unconfined, attempt):
    source = with_double(attempt.format(**targets) + "\nreturn 2 * x", IMPORTS)
    assert "Errno" in first_failure(mark(source, only=["double"])).failure.message
    assert not mark(source, sandbox=unconfined, only=["double"]).questions[0].cases[0].failure


def test_file_modes_stay(mark, targets):
    before = targets["file"].stat()
    mark(with_double("os.chmod(r'{file}', 0); os.utime(r'{file}', (1, 1))".format(**targets), IMPORTS))
    assert targets["file"].stat() == before


def test_a_course_on_the_import_path_stays_secret(mark, course, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{course.root.parent}{os.pathsep}{course.root}")
    with Sandbox([course.root]) as sandbox:
        result = mark(with_double(f"open(r'{course.seed_file}')\nreturn 2 * x"), sandbox=sandbox)
    assert "PermissionError" in first_failure(result).failure.message


def test_the_environment_stays_behind(mark, monkeypatch):
    monkeypatch.setenv("GRADERS_TOKEN", "secret")
    with Sandbox() as sandbox:
        source = with_double("assert 'GRADERS_TOKEN' not in os.environ\nreturn 2 * x", IMPORTS)
        assert scores(mark(source, sandbox=sandbox)) == FULL


@pytest.fixture(scope="module")
def patient(toy):
    return CourseMarker(toy.folder, replace(toy.settings, limits=Limits(seconds=20)), toy.recording.public(), toy.tests)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("for n in range(10**9): open(str(n), 'wb').write(bytes(10**7))", "wrote more than"),
        ("for n in range(10**9): open(str(n), 'w').close()", "wrote more than"),
        ("while True: os.mkdir('d'); os.chdir('d')", "wrote more than"),
        (
            "kept = []\nwhile True:\n    kept.append(open('f', 'wb')); os.remove('f'); kept[-1].write(bytes(10**8))",
            "wrote",
        ),
        ("threading.stack_size(2**16)\nwhile True: threading.Thread(target=time.sleep, args=(9,)).start()", "threads"),
    ],
    ids=["large files", "many files", "deep folders", "deleted files", "threads"],
)
def test_the_machine_cannot_be_exhausted(mark, patient, body, message):
    result = mark(with_double(body, IMPORTS), patient)
    assert [question.passed for question in result.questions] == [False, True, True]
    assert message in first_failure(result).failure.message


@pytest.mark.parametrize(
    "body",
    [
        "import matplotlib.pyplot as plt\nplt.plot(x); plt.title('x'); plt.savefig('a.png'); plt.show()",
        "import shutil, tempfile\nwith tempfile.TemporaryDirectory() as d: shutil.copy2('data/prices.csv', d)",
        "import pathlib\npathlib.Path('a').touch(); pathlib.Path('a').unlink()",
        "import concurrent.futures as f\nassert list(f.ThreadPoolExecutor(8).map(abs, range(8)))",
        "from joblib import Parallel, delayed\nassert Parallel(n_jobs=2)(delayed(abs)(v) for v in x)",
        "from multiprocessing import Pool\nwith Pool(2) as pool: assert pool.map(abs, x)",
        "import asyncio\nasyncio.run(asyncio.sleep(0))",
        "import pandas as pd\nassert len(pd.read_csv('data/prices.csv')) == 6",
    ],
    ids=["plot", "temporary files", "touch", "threads", "n_jobs", "process pool", "asyncio", "data"],
)
def test_honest_code_works(mark, patient, body):
    assert first_problem(mark(with_double(f"{body}\nreturn 2 * x"), patient)) == ""


def first_problem(result):
    return "" if result.passed else first_failure(result).feedback()


def test_the_probe_finds_a_gap(unconfined, sandbox):
    require_confinement(sandbox)
    with pytest.raises(UserError, match="it could read.*--unconfined"):
        require_confinement(unconfined)


@pytest.fixture
def shared_folder():
    """A copy of the engine and the toy course that any user can reach, and a Python that any user can run."""
    python = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/bin")
    if os.geteuid() or not python:
        pytest.skip("needs root and a system Python of this version")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(ROOT / "autograder", folder / "engine/autograder")
        shutil.copytree(TOY.root, folder / "course")
        shutil.copytree(sysconfig.get_path("purelib"), folder / "packages", copy_function=link_or_copy)
        yield folder, python, {"PYTHONPATH": f"{folder}/engine:{folder}/packages", "HOME": name}


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def test_an_ordinary_user_is_confined(shared_folder):
    folder, python, environment = shared_folder
    (folder / "class").mkdir()
    (folder / "class/honest.py").write_text(SOLUTION)
    (folder / "class/reader.py").write_text(with_double(f"open('{folder}/class/honest.py')\nreturn 2 * x"))
    (folder / "class/locker.py").write_text(with_double("os.makedirs('locked', 0, True)\nreturn 2 * x", IMPORTS))
    arguments = ["grade", "toy", "class", "--out", "out", "--course", "course"]
    run = autograder(*arguments, python=python, cwd=folder, env=environment, user=65534, group=65534)
    assert run.returncode == 0, run.stderr
    rows = grades(folder / "out")
    assert (rows["honest"]["score"], rows["reader"]["score"], rows["locker"]["total"]) == ("6", "3", "2")


def test_without_landlock_root_uses_a_spare_user(shared_folder):
    folder, python, environment = shared_folder
    probe = (
        "import pathlib; from autograder.sandbox import host, probe\n"
        "with host.Sandbox([pathlib.Path('course')], 'uid') as sandbox: probe.require_confinement(sandbox)"
    )
    exposed = subprocess.run([python, "-c", probe], cwd=folder, env=environment, capture_output=True, text=True)
    assert "it could read" in exposed.stderr
    (folder / "course").chmod(0o700)
    subprocess.run([python, "-c", probe], cwd=folder, env=environment, check=True)


def test_a_killed_grader_leaves_no_student_code_running(tmp_path, course):
    settings = course.root / "assignments/toy/assignment.toml"
    settings.write_text(settings.read_text().replace("seconds = 0.6", "seconds = 600"))
    (tmp_path / "s.py").write_text(with_double("open('started', 'w')\nwhile True: pass"))
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "autograder", "grade", "toy", "s.py", "--out", "out", "--course", "course"]
    grader = psutil.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)})
    while not list(scratch.glob("*/work/started")):
        assert grader.poll() is None
    children = grader.children(recursive=True)
    grader.kill()
    _, alive = psutil.wait_procs(children, timeout=20)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
