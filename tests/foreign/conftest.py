import os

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
