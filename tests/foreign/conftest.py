import functools
import os
import subprocess
import sys

import pytest

from autograder.sandbox.host import Sandbox


@pytest.fixture(scope="package")
def sandbox():
    """Not the suite's own, since an otter assignment starts IPython in the warm process."""
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture(autouse=True)
def _keep_path(monkeypatch):
    """The real otter adds to PATH on each run."""
    monkeypatch.setenv("PATH", os.environ["PATH"])


@pytest.fixture(scope="session")
def peer(tmp_path_factory):
    """Installs these packages into an environment of their own, and gives a function that runs its programs."""

    @functools.cache
    def install(*packages):
        folder, uv = tmp_path_factory.mktemp("peer"), [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", folder, *packages], check=True)
        # It is optional, and adds seconds to each start of nbgrader.
        subprocess.run([*uv, "pip", "uninstall", "--python", folder, "rfc3987-syntax"], check=True)
        environment = os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "HOME": str(folder)}

        def run(cwd, program, *arguments):
            command = [folder / "bin" / program, *arguments]
            done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        return run

    return install
