"""A pytest session that collects once and runs each test any number of times."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import pytest
from _pytest.config import _prepareconfig

from autograder.marking import fixtures
from autograder.marking.proxy import Failed
from autograder.marking.slips import where
from autograder.marking.trial import Trial
from autograder.model.errors import Slip, Trouble, UserError
from autograder.worker import randomness

PUBLIC_TESTS, HIDDEN_TESTS, HELPERS = "test_public.py", "test_hidden.py", "helpers.py"

_UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin setuponly "
    "setupplan stepwise terminal terminalprogress threadexception unittest unraisableexception warnings"
)


class _Complaint:
    def __init__(self, folder: Path) -> None:
        self.folder, self.text = folder, ""

    def pytest_exception_interact(self, call: pytest.CallInfo[None], report: pytest.CollectReport) -> None:
        assert call.excinfo
        cause = call.excinfo.value.__cause__ or call.excinfo.value
        at = where(cause, self.folder)
        self.text = self.text or f"{report.nodeid} cannot be loaded{at}: {type(cause).__name__}: {cause}"


def collect(folder: Path) -> dict[str, pytest.Function]:
    """The tests in `folder` by id, public ones first."""
    files = [str(folder / name) for name in (PUBLIC_TESTS, HIDDEN_TESTS) if (folder / name).exists()]
    if not files:
        raise UserError(f"{folder} has no tests", f"add {PUBLIC_TESTS}.")
    options = ["-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}", "--noconftest"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
    complaint = _Complaint(folder)
    with _undisturbed(folder), randomness.borrowed():
        randomness.seed(0)  # a file's top level may draw its parameters
        config = _prepareconfig([*options, *files], [fixtures, complaint])
        config._do_configure()
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        with contextlib.suppress(pytest.UsageError):
            session.perform_collect()
    if complaint.text:
        raise UserError(f"In {folder}, {' '.join(complaint.text.split())}", "correct it.")
    return by_id(session.items)


def by_id(items: list[pytest.Item]) -> dict[str, pytest.Function]:
    tests = (item for item in items if isinstance(item, pytest.Function))
    return {f"{test.path.name}::{test.nodeid.partition('::')[2]}": test for test in tests}


def run(test: pytest.Function, trial: Trial) -> BaseException | None:
    """Runs the test with its fixtures, and gives whatever ended it. The global generators must be `borrowed`."""
    randomness.seed(int(trial.case.seed[:8], 16))
    test.stash[fixtures.TRIAL] = trial
    test._initrequest()
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", pytest.PytestReturnNotNoneWarning)
            test.ihook.pytest_runtest_setup(item=test)
            test.runtest()
    except pytest.PytestReturnNotNoneWarning:
        fix = "assert instead, or give partial credit with `measure`."
        raise UserError(f"{named(test, trial)} returns a value, which counts for nothing", fix) from None
    except Slip as slip:
        raise UserError(f"{trial.case.id}{where(slip, test.path.parent)} {slip.cause}", slip.fix) from None
    except UserError as error:
        raise UserError(f"In {trial.case.id}{where(error, test.path.parent)}: {error}") from None
    except (Exception, Failed, pytest.fail.Exception, pytest.skip.Exception) as error:
        if isinstance(error, Trouble | OSError) and not hasattr(error, "failure") and not trial.is_recording:
            raise  # the grader's fault, which must not become the student's
        if isinstance(error, NameError | ImportError) and not hasattr(error, "failure"):
            vars(error)["review"] = f"The test itself failed{where(error, test.path.parent)}: {error}."
        return error
    finally:
        test.ihook.pytest_runtest_teardown(item=test, nextitem=None)
        del test.stash[fixtures.TRIAL]
    return trial.shortfall()


def named(test: pytest.Function, trial: Trial) -> str:
    return f"{trial.case.id} ({test.path.name}, line {(test.location[1] or 0) + 1})"


@contextlib.contextmanager
def _undisturbed(folder: Path) -> Iterator[None]:
    """Keeps the user's pytest set-up out, and leaves no trace: every assignment's files have the same names."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(variable, raising=False)
        patch.setattr(sys, "path", [str(folder), *sys.path])
        patch.setattr(sys, "meta_path", list(sys.meta_path))
        names = {Path(name).stem for name in (PUBLIC_TESTS, HIDDEN_TESTS, HELPERS, *map(str, folder.glob("*.py")))}
        for name in names:
            patch.delitem(sys.modules, name, raising=False)
        try:
            yield
        finally:
            for name in names:
                sys.modules.pop(name, None)
