"""The demo, installed as a package, on another Python and on the lowest versions that pyproject.toml allows."""

from pathlib import Path

from platforms import work
from platforms.tools import ROOT, autograder, expect, install, make_python, note, run

_VERSIONS = """
import importlib.metadata, platform
print("Python", platform.python_version(), end="")
for name in ("numpy", "pandas", "scikit-learn", "pytest"):
    print(",", name, importlib.metadata.version(name), end="")
"""


def python313(folder: Path) -> None:
    _demo(folder, "3.13", "highest")


def lowest(folder: Path) -> None:
    _demo(folder, "3.11", "lowest-direct")


def _demo(folder: Path, version: str, resolution: str) -> None:
    python = make_python(folder / "python", version)
    # With -r, the project's dependencies are direct ones, which are all that lowest-direct lowers.
    install("--python", python, "--resolution", resolution, "-r", ROOT / "pyproject.toml")
    install("--python", python, "--no-deps", "--no-cache", ROOT)
    note(run(python, "-c", _VERSIONS, cwd=folder))

    run(python, "-m", "autograder", "demo", "--out", "there", cwd=folder)
    there = work.grades(folder / "there/results")
    earns_all = sorted(student for student, grade in there.items() if grade == ("ok", work.FULL))
    rights = ["right_in_colab", "right_notebook", "right_plain_python", "right_script", "right_with_pandas"]
    expect("the five right solutions earn everything, and no other does", earns_all, rights)
    expect("blank work earns nothing", [there["blank_script"], there["blank_notebook"]], [("ok", 0)] * 2)
    autograder("demo", "--out", folder / "here")
    expect(f"all {len(there)} grades are those of this checkout's Python", there, work.grades(folder / "here/results"))

    (folder / "faulty.py").write_text(work.FAULTY, encoding="utf-8")
    run(python, "-m", "autograder", "grade", work.SLUG, "faulty.py", "--out", "faults", cwd=folder)
    wanted = {"faulty": ("ok", work.FAULTY_SCORE)}
    expect("a hang, a sleep and a memory hog cost only their questions", work.grades(folder / "faults"), wanted)
