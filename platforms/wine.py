"""A student's loop on Windows Python, from the student zip alone."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platforms import work
from platforms.tools import ROOT, autograder, expect, expect_in, note
from platforms.windows_python import IN_WINE, WindowsPython, windows_python

_BUSY_LOOPS_A_CORE = 8


def student(folder: Path) -> None:
    with windows_python(folder) as python:
        home = work.unpack("student", folder / "Zoë's work") / work.SLUG
        python.install("-r", home / "requirements.txt", "ipykernel", "scikit-learn")
        _scripts(python, home)
        _limits(python, home)
        _notebook(python, home)


def bank(folder: Path) -> None:
    """Each reference, against the answers that Linux recorded. PyTorch's assignment is left out."""
    slugs = sorted(path.parent.name for path in ROOT.glob("reference/*/solution.py") if path.parent.name != "pytorch")
    failures: dict[str, str] = {}
    with windows_python(folder) as python:
        for slug in slugs:
            home = work.unpack("student", folder / slug, slug) / slug
            python.install("-r", home / "requirements.txt")
            autograder("build", slug, "--solved", "--out", home)
            for module in home.glob(f"{slug}-solved/*.py"):
                module.replace(home / module.name)
            report = python.check(f"{slug}-solved.ipynb", cwd=home)
            note(f"{slug}: {report['score']:g} of {report['points']:g}")
            failures |= {f"{slug} {question}": message for question, message in _failures(report).items()}
    expect(f"all {len(slugs)} references pass every public test", failures, {})


def _scripts(python: WindowsPython, home: Path) -> None:
    expect("the stub earns nothing", python.check(cwd=home)["score"], 0)
    _save(home, work.REFERENCE)
    report = python.check(cwd=home)
    expect("the reference passes every public test", report["score"], report["points"])
    expect_in("plain pytest agrees", python.run("-m", "pytest", "-q", cwd=home), " passed")
    _save(home, work.DEMANDING)
    report = python.check("-q", "min_max_scale", cwd=home)
    expect("so does work with threads, files, a plot and scikit-learn", report["score"], report["points"])
    _save(home, work.WRONG)
    shown = python.run("-m", "autograder", "check", "-q", "min_max_scale", cwd=home, statuses=[1])
    expect_in("wrong work is explained, in Windows-1252", shown, "failed", "expected:", "\\u03bb é")

    (home / "parts").mkdir()
    _save(home, work.REFERENCE, "parts/mine.py")
    _save(home, "# Zoë's answers\nfrom parts.mine import *\n")
    python.run("-m", "autograder", "submit", cwd=home)
    expect("a submitted script and its module earn everything on Linux", _on_linux(home), [("ok", work.FULL)])


def _limits(python: WindowsPython, home: Path) -> None:
    _save(home, work.FAULTY)
    failures = _failures(python.check(cwd=home))
    expect("a hang, a sleep and a memory hog cost only their questions", sorted(failures), sorted(work.FAULTS))
    for question, words in work.FAULTS.items():
        expect_in(f"{question} is stopped: ...{words}", failures[question], words)

    sign = home.parent / "started"
    announces = f"open({'Z:' + str(sign)!r}, 'w').write(str(__import__('os').getpid()))\n    while True:"
    _save(home, work.FAULTY.replace("while True:", announces))
    expect("a killed check leaves no worker", python.run(IN_WINE / "kill_a_check.py", sign, cwd=home).strip(), "0")

    _save(home, work.REFERENCE)
    with _busy_machine():
        report = python.check("-q", "knn_predict", cwd=home)
    expect(f"the reference passes beside {_BUSY_LOOPS_A_CORE} busy loops a core", report["score"], report["points"])


def _notebook(python: WindowsPython, home: Path) -> None:
    path = home / f"{work.SLUG}.ipynb"
    (home / f"{work.SLUG}.py").unlink()
    autograder("build", work.SLUG, "--solved", "--out", home.parent)
    _save(home, (home.parent / f"{work.SLUG}-solved.ipynb").read_text(encoding="utf-8"), path.name)
    report = python.check(cwd=home)
    expect("a saved notebook passes", (report["file"], report["score"]), (path.name, report["points"]))

    setup = next(cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code")
    cells = ["".join(setup["source"]), work.WRONG, "check('min_max_scale')", work.REFERENCE, "submit()"]
    (home.parent / "cells.json").write_text(json.dumps(cells))
    shown = python.run("-X", "utf8", IN_WINE / "run_cells.py", "../cells.json", cwd=home)
    expect_in("check() and submit() work in a Jupyter kernel", shown, "expected:", "All public tests pass")
    expect("the submitted notebook earns everything on Linux", _on_linux(home), [("ok", work.FULL)])


def _save(home: Path, text: str, name: str = f"{work.SLUG}.py") -> None:
    (home / name).write_text(text, encoding="utf-8", newline="\r\n")


def _failures(report: dict[str, Any]) -> dict[str, str]:
    """The first message of each question that failed."""
    cases = [(question["id"], case) for question in report["questions"] for case in question["cases"]]
    return {question: case["failure"]["message"] for question, case in reversed(cases) if case.get("failure")}


def _on_linux(home: Path) -> list[tuple[str, float]]:
    """Grades what `submit` packed, and takes it away."""
    packed, results = home / f"{work.SLUG}-submission.zip", home.parent / "results"
    autograder("grade", work.SLUG, packed, "--out", results)
    packed.unlink()
    return list(work.grades(results).values())


@contextlib.contextmanager
def _busy_machine() -> Iterator[None]:
    with contextlib.ExitStack() as loops:
        for _ in range(_BUSY_LOOPS_A_CORE * len(os.sched_getaffinity(0))):
            loop = loops.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            loops.callback(loop.kill)
        yield
