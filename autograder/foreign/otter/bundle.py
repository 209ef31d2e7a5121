"""An otter autograder zip: its settings, tests and support files."""

import ast
import contextlib
import dataclasses
import io
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from autograder.files.archives import Files
from autograder.foreign.environment import Environment
from autograder.foreign.requirements import read_requirements
from autograder.model.errors import UserError
from autograder.worker.kernel.otter_classes import TestFile, load_test

MAX_BYTES = 8 * 2**30
SOLUTION = "ml-autograder/solution/"
NOTICES = "ml-autograder/notices.txt"
"""Only a zip that was made here, from a notebook, has these two."""

# One sends mail, and the other counts a student's earlier uploads, of which a batch has none.
_HARMLESS_PLUGINS = re.compile(r"otter\.plugins\.builtin\.(\w+\.)?(GmailNotifications|RateLimiting)")


class Config(msgspec.Struct):
    """The keys of otter_config.json that matter here, with otter's defaults."""

    score_threshold: int | float | None = None
    points_possible: int | float | None = None
    seed: int | None = None
    seed_variable: str | None = None
    assignment_name: str | None = None
    show_stdout: bool = False
    show_hidden: bool = False
    show_all_public: bool = False
    force_public_test_summary: bool = True
    warn_missing_pdf: bool = False
    lang: str = "python"
    grade_from_log: bool = False
    plugins: list[str | dict[str, Any]] = []
    pdf: bool = False
    token: str | None = None


@dataclass
class Bundle:
    path: Path
    title: str
    settings: Config
    sources: dict[str, str]
    """Each test file's text, by the name that `grader.check` takes."""
    tests: dict[str, TestFile]
    environment: Environment
    solution: Files
    notices: list[str]
    _unpacked: tempfile.TemporaryDirectory[str]

    @property
    def support(self) -> Path:
        return Path(self._unpacked.name, "files")


def read_bundle(path: Path, install: bool = False) -> Bundle:
    unpacked = tempfile.TemporaryDirectory(prefix="autograder-otter-")
    support = Path(unpacked.name, "files")
    support.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UserError(f"{path} unpacks to more than the limit of {MAX_BYTES // 2**30} GB; trim its files.")
            names = sorted(archive.namelist())
            if "checks/recording.bin" in names:
                raise UserError(f"{path} was made by `autograder build`; grade by the assignment's slug instead.")
            wanted = re.compile(
                rf"tests/[^/.][^/]*\.py|otter_config\.json|environment\.yml|requirements\.txt|{NOTICES}"
            )
            solution = {name.removeprefix(SOLUTION): archive.read(name) for name in names if name.startswith(SOLUTION)}
            texts = {name: archive.read(name).decode("utf-8-sig") for name in names if wanted.fullmatch(name)}
            archive.extractall(unpacked.name, [name for name in names if name.startswith("files/")])
        settings = msgspec.json.decode(texts.get("otter_config.json", "{}"), type=Config)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read ({error}); give the autograder zip that otter made.") from None
    except msgspec.DecodeError as error:
        raise UserError(f"otter_config.json in {path} is not valid ({error}); correct it.") from None

    notices = texts.get(NOTICES, "").splitlines() + _unhonoured(settings, path)
    sources = {Path(name).stem: text for name, text in texts.items() if name.startswith("tests/")}
    if not sources:
        raise UserError(f"{path} holds no tests/*.py; give the autograder zip that otter made.")
    requirements = read_requirements(texts.get("environment.yml", ""), texts.get("requirements.txt", ""))
    environment = Environment(requirements, install)
    notices += environment.notices
    with _inside(support):
        tests = {stem: _load(stem, source, path, environment, notices) for stem, source in sources.items()}
    for stem, test in tests.items():
        if requirements.otter.startswith(("3.", "4.", "5.")) or "OK_FORMAT" not in sources[stem]:
            test.all_or_nothing = False  # before version 6, otter read it and still paid for each case
    title = settings.assignment_name or path.stem
    return Bundle(path, title, settings, sources, tests, environment, solution, notices, unpacked)


def _unhonoured(settings: Config, path: Path) -> list[str]:
    """Names the settings that are ignored, and refuses those that could change a score."""
    if settings.lang != "python":
        raise UserError(f"{path} is an {settings.lang.upper()} assignment, and only Python is graded; use otter.")
    if settings.grade_from_log:
        fix = "turn it off to grade the notebooks."
        raise UserError(f"{path} sets grade_from_log, which would load students' pickles", fix)
    notices = []
    for plugin in settings.plugins:
        name = plugin if isinstance(plugin, str) else ", ".join(plugin)
        if not _HARMLESS_PLUGINS.fullmatch(name):
            fix = "remove it from otter_config.json, or use otter."
            raise UserError(f"{path} uses the plugin {name}, which could change scores and is not run here", fix)
        notices.append(f"The plugin {name} is not run.")
    if settings.pdf or settings.token:
        notices.append(f"The {'pdf' if settings.pdf else 'token'} setting is ignored: no PDF is made or uploaded.")
    return notices


def _load(stem: str, source: str, path: Path, environment: Environment, notices: list[str]) -> TestFile:
    """Only the cases and points are read here, so a stand-in will do for a module that students hand in."""
    absent: list[str] = []
    try:
        while True:
            try:
                return load_test(stem, source)
            except ModuleNotFoundError as error:
                if not error.name or error.name in sys.modules:
                    raise
                from unittest.mock import MagicMock

                if "." not in error.name and not environment.has(error.name):
                    notices.append(f"tests/{stem}.py imports {error.name}: install it, unless students hand it in.")
                absent.append(error.name)
                sys.modules[error.name] = MagicMock(__path__=[], __spec__=None)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"tests/{stem}.py in {path} does not load ({cause}); correct it.") from None
    finally:
        for name in absent:
            sys.modules.pop(name, None)


@contextlib.contextmanager
def _inside(support: Path) -> Iterator[None]:
    """A test file's top level may read or import the support files."""
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    before = set(sys.modules)
    sys.path.append(str(support))
    try:
        with contextlib.chdir(support), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.path.remove(str(support))
        sys.dont_write_bytecode = writes_bytecode
        for name in set(sys.modules) - before:
            if str(getattr(sys.modules[name], "__file__", "")).startswith(str(support)):
                del sys.modules[name]


def public_source(source: str, test: TestFile) -> str:
    """A test file without what its hidden cases hold. They keep their places, so that every case keeps its number."""
    if all(isinstance(case.body, str) for case in test.test_cases):
        cases = [
            {"code": "", "hidden": True} if case.hidden else dataclasses.asdict(case) | {"code": case.body}
            for case in test.test_cases
        ]
        spec = {"name": test.name, "suites": [{"cases": [case | {"points": None} for case in cases]}]}
        return f"OK_FORMAT = True\ntest = {spec!r}"
    hidden = {case.body.test_func.__name__ for case in test.test_cases if case.hidden}
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in hidden:
            node.body = [ast.Pass()]
            for call in node.decorator_list:
                if isinstance(call, ast.Call):
                    call.keywords = [word for word in call.keywords if not str(word.arg).endswith("_message")]
    return ast.unparse(tree)
