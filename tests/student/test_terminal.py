import ast
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest
from student_support import run_in, student_environment
from support import ROOT, SOLUTION, notebook, with_double

from autograder.files.archives import write_files

SQUARES = with_double("print('got', len(x), '\\x1b[2J [red]λ')\nreturn x**2")

# What Windows lacks. The worker is a fresh interpreter, so this is a sitecustomize that both load.
NOT_LINUX = """
import os, socket, sys
import numpy.random, psutil, random, subprocess
sys.platform = "darwin"
del os.fork, os.killpg, socket.send_fds
sys.modules.update(dict.fromkeys(["resource", "fcntl", "landlock", "pyseccomp"]))
"""


def test_a_blank_template_is_not_started_and_a_deleted_table_comes_back(folder):
    prices = (folder / "data/prices.csv").read_bytes()
    (folder / "data/prices.csv").unlink()
    run = run_in(folder, "check")
    assert (run.returncode, run.stderr, run.stdout.count("not started")) == (1, "", 3)
    assert "failed" not in run.stdout and "Next: write `double` (toy.py, line 9)." in run.stdout
    assert (folder / "data/prices.csv").read_bytes() == prices


def test_a_package_that_only_grading_has_is_named(folder, tmp_path):
    (folder / "toy.py").write_text(with_double("import scipy\nreturn 2 * x"))
    write_files(tmp_path / "site", {"sitecustomize.py": b"import sys; sys.modules['scipy'] = None"})
    assert "-m pip install scipy" in run_in(folder, "check", env={"PYTHONPATH": str(tmp_path / "site")}).stdout


def test_the_debugger_draws_what_the_check_drew(folder):
    (folder / "toy.py").write_text(with_double("print('drew', np.random.rand(), np.random.default_rng().random())"))
    run = run_in(folder, "check", "-q", "double", "--pdb", input="c\n")
    in_check, in_debugger = (line.partition("drew")[2] for line in run.stdout.splitlines() if "drew 0" in line)
    assert in_check == in_debugger


def test_a_failure_is_explained_without_fork_or_utf8(folder, tmp_path):
    (folder / "toy.py").write_text(SQUARES, encoding="utf-8")
    write_files(tmp_path / "site", {"sitecustomize.py": NOT_LINUX.encode()})
    windows = {"PYTHONPATH": str(tmp_path / "site"), "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0", "LC_ALL": "C"}
    run = run_in(folder, "check", env=windows, encoding="cp1252")
    assert (run.returncode, run.stderr) == (1, "")
    for line in [
        "failed       double  0/1",
        "passed       total   1/1",
        "expected:  [ 2., -4.,  6.]",
        "got:       [1., 4., 9.]",
        "printed:   got 3 \\x1b[2J [red]\\u03bb",
        "hint:      That is the square.",
        "try it:    double(np.array([1.0, -2.0, 3.0]))",
        "Public tests: 2 of 3 points. Hidden tests are worth 3 more.",
    ]:
        assert line in run.stdout


def test_json_names_the_line_and_a_file_named_like_a_library_does_no_harm(folder):
    (folder / "toy.py").write_text(source := with_double("return x[7]"))
    (folder / "random.py").write_text("raise SystemExit('shadowed')")
    [question] = json.loads(run_in(folder, "check", "-q", "double", "--json").stdout)["questions"]
    assert question["state"] == "failed"
    place = {"file": "toy.py", "line": source.count("\n"), "source": "return x[7]"}
    assert question["cases"][0]["failure"]["place"] == place


def test_the_offered_command_steps_through_the_failing_call(folder):
    (folder / "my work.ipynb").write_bytes(notebook(SOLUTION, "def double(x):\n    y = x + 40\n    return y[7]"))
    offered = run_in(folder, "check", "my work.ipynb").stdout.split("debug:")[1].split("\n")[0]
    run = run_in(folder, *shlex.split(offered)[3:], input="n\np y\nc\np y.sum()\nq\n")
    assert (run.returncode, run.stderr) == (1, "")
    for seen in ["-> y = x + 40", "array([41., 38., 43.])", "IndexError", "raised it", "122.0"]:
        assert seen in run.stdout.partition("In the debugger")[2]


def test_watch_follows_saves_of_the_work_and_of_its_helpers(folder):
    command = [sys.executable, "-m", "autograder", "check", "--watch", "--json"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=student_environment(), **streams) as watch:
        try:

            def wait_for(score):
                assert any(json.loads(line)["score"] == score for line in watch.stdout)

            wait_for(0)
            write_files(
                folder, {"two.py": b"N = 3", "toy.py": with_double("return N * x", "from two import N").encode()}
            )
            wait_for(2)
            write_files(folder, {"two.py": b"N = 2"})
            wait_for(3)
        finally:
            watch.send_signal(signal.SIGINT)
        assert "Traceback" not in watch.communicate()[1]
    assert watch.returncode == 0


def test_plain_pytest_gives_the_same_feedback_without_warnings(folder):
    (folder / "toy.py").write_text(SQUARES, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-W", "error"]
    run = subprocess.run(command, cwd=folder, env=student_environment(), capture_output=True, text=True)
    assert "1 failed, 2 passed in" in run.stdout and "That is the square." in run.stdout


@pytest.mark.parametrize(
    ("arguments", "damage", "words"),
    [
        (["check", "-q", "duoble", "--watch"], {}, "did you mean 'double'?"),
        (["check", "nothing.py"], {}, "nothing.py does not exist"),
        (["grade", "toy"], {}, "choose from"),
        (["check"], {"checks/recording.bin": None}, "copy its checks folder"),
        (["check"], {"checks/test_public.py": b""}, "copy its checks folder"),
        (["check"], {"toy.py": None, "toy.ipynb": None}, "neither toy.py nor toy.ipynb"),
        (["check"], {"autograder/marking/course_marker.py": b"1 / 0"}, "says nothing about your work"),
        (["submit"], {"toy.ipynb": b'{"cells": ['}, "Nothing was packed"),
    ],
)
def test_a_broken_folder_or_call_gets_one_line(folder, arguments, damage, words):
    for name, content in damage.items():
        (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    run = run_in(folder, *arguments)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert words in run.stderr


def test_a_python_without_the_packages_gets_the_command(folder):
    command = [sys.executable, "-S", "-m", "autograder", "check"]
    run = subprocess.run(command, cwd=folder, env=student_environment(), capture_output=True, text=True)
    assert run.returncode == 2
    fix = [sys.executable, "-m", "pip", "install", "-r", str(folder / "requirements.txt")]
    assert shlex.split(run.stderr.partition("run: ")[2]) == fix


def test_an_old_python_gets_as_far_as_the_advice(folder):
    for name in ("__init__.py", "__main__.py", "preflight.py"):
        ast.parse((ROOT / "autograder" / name).read_text(), feature_version=(3, 6))
    old = "import runpy, sys; sys.version_info = (3, 8); runpy.run_module('autograder', run_name='__main__')"
    run = subprocess.run([sys.executable, "-c", old], cwd=folder, env={"PATH": os.defpath}, capture_output=True)
    assert run.returncode == 2 and b"3.11 or newer" in run.stderr
