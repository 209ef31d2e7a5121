"""The settings in nbgrader_config.py. It is a program, so it is read and never run."""

import ast
from pathlib import Path

import msgspec

from autograder.files.course import read_text
from autograder.model.errors import UserError, listing

NAME = "nbgrader_config.py"


class NbgraderConfig(msgspec.Struct):
    """The settings that are honoured, with nbgrader's defaults and its spelling."""

    timeout: int | float | None = 30
    exclude_overwriting: dict[str, list[str]] = {}
    ignore: list[str] = msgspec.field(default_factory=lambda: ["*.pyc", "feedback"])
    source_with_tests_directory: str = "source_with_tests"
    header: str = ""
    footer: str = ""
    code_stub: dict[str, str] | str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    begin_solution_delimeter: str = "BEGIN SOLUTION"
    end_solution_delimeter: str = "END SOLUTION"
    begin_test_delimeter: str = "BEGIN HIDDEN TESTS"
    end_test_delimeter: str = "END HIDDEN TESTS"
    begin_mark_scheme_delimeter: str = "BEGIN MARK SCHEME"
    end_mark_scheme_delimeter: str = "END MARK SCHEME"
    autotest_delimiter: str = "AUTOTEST"


_OWNERS = {
    "Execute": "timeout",
    "ExecutePreprocessor": "timeout",
    "NotebookClient": "timeout",
    "Autograde": "exclude_overwriting",
    "CourseDirectory": "ignore source_with_tests_directory",
    "IncludeHeaderFooter": "header footer",
    "ClearSolutions": "code_stub text_stub begin_solution_delimeter end_solution_delimeter",
    "ClearHiddenTests": "begin_test_delimeter end_test_delimeter",
    "ClearMarkScheme": "begin_mark_scheme_delimeter end_mark_scheme_delimeter",
    "InstantiateTests": "autotest_delimiter",
}


def course_root(source: Path) -> Path:
    """A course may give its source folder another name, or a longer path."""
    parents = source.resolve().parents
    return next((folder for folder in parents[:4] if (folder / NAME).is_file()), parents[min(1, len(parents) - 1)])


def read_config(root: Path) -> tuple[NbgraderConfig, list[str]]:
    """Also gives what the grader should know."""
    if not (path := root / NAME).is_file():
        return NbgraderConfig(), []
    try:
        statements = ast.parse(read_text(path)).body
    except SyntaxError as error:
        raise UserError(f"{path} is not valid Python (line {error.lineno}); correct it.") from None
    values, ignored = {}, []
    for statement in statements:
        for owner, name in _settings_in(statement):
            if name not in _OWNERS.get(owner, "").split():
                ignored.append(f"{owner}.{name}")
                continue
            try:
                if not (isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute)):
                    raise ValueError
                values[name] = ast.literal_eval(statement.value)
            except (ValueError, TypeError):  # a guess could change scores, or show hidden tests
                fix = f"write it as `c.{owner}.{name} = ` and a plain value."
                raise UserError(
                    f"{path}, line {statement.lineno}, works out {name}, and is not run here", fix
                ) from None
    try:
        config = msgspec.convert(values, NbgraderConfig)
    except msgspec.ValidationError as error:
        raise UserError(f"{path} has a setting that is not valid ({error}); correct it.") from None
    names = listing(list(dict.fromkeys(ignored)), 30)
    return config, [f"These settings in {NAME} are ignored: {names}."] * bool(ignored)


def _settings_in(statement: ast.stmt) -> list[tuple[str, str]]:
    """Those that it assigns or extends, as in `c.Owner.name = 1` or `c.Owner.name.append(1)`."""
    found = []
    for node in ast.walk(statement):
        match node:
            case (
                ast.Attribute(ast.Attribute(ast.Name() | ast.Call(), owner), name, ast.Store())
                | ast.Subscript(ast.Attribute(ast.Attribute(ast.Name(), owner), name), _, ast.Store())
                | ast.Call(ast.Attribute(ast.Attribute(ast.Attribute(ast.Name(), owner), name)))
            ) if owner[0].isupper():
                found.append((owner, name))
    return found
