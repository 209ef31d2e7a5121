"""The Gradescope zip under gVisor, which has no Landlock, so that student code runs as a spare user."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from platforms import work
from platforms.tools import Failed, expect, expect_in, install, make_python, note, run, tool

# Right only if every attempt is denied. The token stands for those that a host keeps in its processes' environments.
_TOKEN = "HOSTS_TOKEN"
_PRYING = f"""{work.REFERENCE}

import glob, os, socket

_scale = min_max_scale

def min_max_scale(X_train, X_new):
    assert os.geteuid() and "{_TOKEN}" not in os.environ
    private = [ROOT + name for name in ("/source/checks/recording.bin", "/results/results.json")]
    environments = [f"{{up}}/proc/{{pid}}/environ" for pid in range(1, 30) for up in ("", "/..", "/run/..")]
    for path in private + environments:
        try:
            open(path).close()
        except OSError:
            continue
        raise ValueError(path)
    for descriptor in range(256):
        try:
            os.stat(".", dir_fd=descriptor)
        except OSError:
            continue
        raise ValueError(f"an open folder, {{descriptor}}")
    for attempt in (socket.socket, os.fork):
        try:
            attempt()
        except OSError:
            continue
        raise ValueError(attempt)
    return _scale(X_train, X_new)
"""


def gradescope(folder: Path) -> None:
    runsc = tool("runsc")
    if os.geteuid():
        raise Failed("runsc needs root to offer a spare user; run this part as root")
    note(run(runsc, "--version").splitlines()[0])
    os.umask(0o022)  # the spare user must be able to read Python, as setup.sh sees to
    folder.chmod(0o755)
    root = folder / "autograder"
    source = work.unpack("gradescope", root).rename(root / "source")
    shutil.rmtree(root / "zips")
    shutil.copy(source / "run_autograder", root)
    (root / "submission").mkdir()
    python = make_python(folder / "python", "3.12")
    install("--python", python, "-r", source / "requirements.txt")

    def grade(code: str) -> dict[str, Any]:
        (root / "submission/work.py").write_text(code, encoding="utf-8")
        # What is written under gVisor is lost when it ends, so the results are printed.
        script = "bash run_autograder >&2 && cat results/results.json"
        sandboxed = [runsc, "--root", folder / "runsc", "--network=none", "--ignore-cgroups", "do"]
        settings = {"PATH": f"{python.parent}:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", _TOKEN: "secret"}
        return dict(json.loads(run(*sandboxed, "bash", "-c", script, cwd=root, env=settings)))

    def lost(results: dict[str, Any]) -> tuple[float, str]:
        failures = (test["output"] for test in results["tests"] if test.get("status") == "failed")
        return work.FULL - results["score"], "\n".join(failures)

    expect("the reference earns everything", lost(grade(work.REFERENCE)), (0, ""))
    expect("so does work with threads, files, a plot and scikit-learn", lost(grade(work.DEMANDING)), (0, ""))
    prying = f"ROOT = {str(root)!r}\n{_PRYING}"
    expect("tests, results, environments, sockets and fork are out of reach", lost(grade(prying)), (0, ""))
    stub = (work.ROOT / "student_templates" / work.SLUG / f"{work.SLUG}.py").read_text(encoding="utf-8")
    expect("the stub earns nothing", grade(stub)["score"], 0)
    points, failures = lost(grade(work.FAULTY))
    expect_in("a hang, a sleep and a memory hog are stopped", failures, *work.FAULTS.values())
    expect("they cost only their questions", work.FULL - points, work.FAULTY_SCORE)
