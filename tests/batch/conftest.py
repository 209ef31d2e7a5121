import pytest

from autograder.cli import main
from autograder.files.archives import write_files


@pytest.fixture
def grade(course, tmp_path, monkeypatch, capfd):
    """Runs `grade toy ... --out out` in this process, in a scratch folder. Returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def grade(*arguments, status=0, out="out"):
        capfd.readouterr()
        code = main(["grade", "toy", *map(str, arguments), "--out", out, "--course", str(course.root), "-j", "1"])
        printed = "".join(capfd.readouterr())
        assert code == status, printed
        assert status != 2 or printed.count("\n") == 1
        return printed

    return grade


@pytest.fixture
def write(tmp_path):
    def write(files):
        write_files(tmp_path, {n: text.encode() if isinstance(text, str) else text for n, text in files.items()})

    return write


@pytest.fixture
def essay(course):
    """Gives the toy a written question, `why`, worth 4."""
    with open(course.root / "assignments/toy/assignment.toml", "a") as file:
        file.write("\n[written]\nwhy = 4\n")
