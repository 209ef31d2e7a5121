import shutil
from pathlib import Path

import pytest
from support import BANK, ROOT

from autograder.authoring import scaffold
from autograder.authoring.origin import bank_files
from autograder.authoring.update import apply_update, plan_update
from autograder.cli import main
from autograder.files.archives import write_files
from autograder.files.course import Course


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_course_of_the_first_release_takes_the_fixes_and_keeps_its_own(tmp_path, capsys):
    shutil.unpack_archive(ROOT / "tests/released/0.1.0.zip", tmp_path)
    root = tmp_path / "course"
    handout, tests = root / "assignments/lasso/handout.md", root / "assignments/lasso/test_hidden.py"
    handout.write_text(handout.read_text() + "\nOffice hours are on Monday.\n")
    tests.write_bytes(tests.read_bytes().replace(b"\n", b"\r\n"))
    before, bank = contents(root), bank_files(BANK)

    assert main(["update", "--dry-run", "--course", str(root)]) == 0 and contents(root) == before
    assert main(["update", "--course", str(root)]) == 0
    after, said = contents(root), capsys.readouterr().out
    assert {"lasso", "forest"} <= {*Course(root).slugs} and "knn" not in Course(root).slugs
    for name in ("assignments/lasso/test_hidden.py", "reference/lasso/rubric.toml"):
        assert after[name] == bank[name] != before.get(name)
    for name in ("assignments/lasso/handout.md", "reference/seed.txt", "reference/smoothing/solution.py"):
        assert after[name] == before[name]
    assert "assignments/lasso/handout.md" in said.rpartition("Left alone")[2]
    assert set(before.values()) <= set(after.values())

    assert main(["update", "--course", str(root)]) == 0 and contents(root) == after
    assert main(["build", "lasso", "--course", str(root), "--out", str(tmp_path / "dist")]) == 0
    assert main(["verify", "lasso", "--course", str(root)]) == 0


@pytest.fixture
def update(course, tmp_path, monkeypatch):
    """The toy is the bank. Changes it and a course that was made from it, and updates that."""
    (course.root / "student_templates").mkdir(exist_ok=True)
    write_files(course.root, {"assignments/toy/old.txt": b"old", "assignments/toy/notes.txt": b"notes"})
    monkeypatch.setattr(Course, "bundled", lambda: course)
    own = scaffold.init(tmp_path / "own")

    def update(in_bank, in_course):
        for root, changes in ((course.root, in_bank), (own.root, in_course)):
            for name, text in changes.items():
                (root / name).unlink() if text is None else write_files(root, {name: text.encode()})
        apply_update(own, course, planned := plan_update(own, course))
        return planned, contents(own.root)

    return update


def test_each_kind_of_change(update):
    old, notes, new = (f"assignments/toy/{name}.txt" for name in ("old", "notes", "new"))
    planned, files = update({old: None, notes: "better", new: "new"}, {notes: None})
    assert (planned.changes, planned.both_changed) == ({old: None, new: b"new"}, [notes])
    assert old not in files and notes not in files and (planned.backup / old).read_bytes() == b"old"
    planned, files = update({new: "newer"}, {})
    assert files[new] == b"newer" and planned.both_changed == [notes]


def test_an_assignment_that_would_break_is_left_whole(update, course):
    solution, tests = "reference/toy/solution.py", "assignments/toy/test_public.py"
    renamed = {name: (course.root / name).read_text() for name in (solution, tests)}
    more = {
        solution: renamed[solution] + "\ndef triple(x): return 3 * x\n",
        tests: renamed[tests] + "\n@question('triple')\ndef test_triple(expect): expect.triple(1)\n",
    }
    planned, files = update(more, {solution: renamed[solution] + "# Mine.\n"})
    assert "`triple`" in planned.held_back["toy"] and files[tests].decode() == renamed[tests]


def test_a_new_assignment_is_added_unless_its_name_is_taken(update):
    theirs = {f"assignments/{slug}/assignment.toml": 'title = "Theirs"' for slug in ("free", "taken")}
    planned, files = update(
        theirs | {"assignments/taken/handout.md": "Theirs"}, {"assignments/taken/assignment.toml": 'title = "Mine"'}
    )
    assert planned.added == ["assignments/free/assignment.toml"] and list(planned.held_back) == ["taken"]


def test_the_bank_itself_and_a_newer_course_are_refused(tmp_path, capsys):
    assert main(["update", "--course", str(ROOT)]) == 2
    shutil.copytree(Path(ROOT, "tests/toy"), tmp_path / "c")
    (tmp_path / "c/bank.lock").write_text('{"version": "99", "files": {}}')
    assert main(["update", "--course", str(tmp_path / "c")]) == 2 and "version 99" in capsys.readouterr().err
