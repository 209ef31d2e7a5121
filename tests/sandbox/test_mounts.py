"""WSL's drives and gVisor's /proc, by stand-ins. `make platforms` runs the real gVisor."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import FULL, ROOT, SOLUTION, scores

from autograder.model.errors import UserError
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import require_confinement

OTHER_MOUNTS = """
import builtins
real = builtins.open
builtins.open = lambda file, *rest, **more: real({table!r} if file == "/proc/mounts" else file, *rest, **more)
"""
HIDING = """
import json, os, sys
from autograder.sandbox.mounts import hide_processes
hide_processes(["meminfo", "sys/vm/overcommit_memory", "absent"])
os.setuid(23456)
open(os.devnull, "w").close()
seen = [sorted(os.listdir(f"{up}/proc")) for up in ("", "/..", ".", "..")]
print(json.dumps([seen, open("/proc/meminfo").read(8), open("/proc/sys/vm/overcommit_memory").read() != ""]))
"""


@pytest.fixture
def mounted(tmp_path, monkeypatch):
    """Makes the warm process find this folder on a drive of WSL's."""

    def mount(folder):
        escaped = str(folder).replace(" ", r"\040")
        (table := tmp_path / "mounts").write_text(f"C:\\134 {escaped} 9p rw,aname=drvfs;path=C:\\;uid=1000 0 0\n")
        (tmp_path / "sitecustomize.py").write_text(OTHER_MOUNTS.format(table=str(table)))
        monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{tmp_path / 'My Drive/packages'}")

    return mount


def test_on_a_windows_drive_a_check_works_and_grading_says_what_to_move(mark, mounted):
    mounted(ROOT)
    with Sandbox(method="landlock") as sandbox:
        assert scores(mark(SOLUTION, sandbox=sandbox)) == FULL
        with pytest.raises(UserError, match=f"Windows drive .move {ROOT}"):
            require_confinement(sandbox)


def test_only_a_drive_that_holds_code_matters(mounted, tmp_path):
    for folder, reason in [("My Drive", "My Drive/packages"), ("Other", None)]:
        mounted(tmp_path / folder)
        with Sandbox() as sandbox:
            assert reason in sandbox.why_unconfined() if reason else sandbox.why_unconfined() == ""


def test_processes_can_be_hidden_from_a_spare_user_and_from_nobody_else():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs root with CAP_SYS_ADMIN")
    before = Path("/proc/mounts").read_text()
    # /run is a fresh one, so that the empty folder that is left there goes with the test.
    command = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh", sys.executable]
    run = subprocess.run([*command, "-c", HIDING], capture_output=True, text=True, cwd=ROOT)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == [[["meminfo", "sys"]] * 4, "MemTotal", True]
    assert Path("/proc/mounts").read_text() == before
