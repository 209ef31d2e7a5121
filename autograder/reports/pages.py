"""HTML. Every value is escaped, and each page's policy forbids whatever it did not bring with it."""

import base64
import functools
import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.files.text import printable
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade
from autograder.model.results import QuestionResult, Result, number
from autograder.reports.growth import growth_svg

if TYPE_CHECKING:
    from jinja2 import Template

TEMPLATES = Path(__file__).parent / "templates"


@functools.cache
def template(name: str) -> "Template":
    import jinja2
    from markupsafe import Markup

    def harmless(value: object) -> object:
        return printable(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        finalize=harmless,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = lambda points: number(round(points, 2))
    environment.filters["plot"] = lambda case: Markup(growth_svg(case.growth, not case.failure))
    environment.filters["outcomes"] = _outcomes
    environment.globals["style"] = Markup(asset("page.css"))
    return environment.get_template(name)


def asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def feedback_page(assignment: Assignment, grade: Grade, marked: Mapping[str, float], result: Result) -> bytes:
    """`result` holds only what the student may see. `marked` are the written questions that count."""
    return template("feedback.html").render(assignment=assignment, grade=grade, marked=marked, result=result).encode()


def student_details(result: Result, sources: Mapping[str, str]) -> bytes:
    """What staff see of one student. It stays compressed in report.html until it is opened."""
    page = template("details.html").render(result=result, sources=sources)
    return base64.b64encode(zlib.compress(page.encode()))


def _outcomes(question: QuestionResult) -> list[tuple[str, int, int]]:
    """Each test's title, with how many of its cases passed and how many it has."""
    passed = Counter(case.title for case in question.cases if not case.failure)
    return [(title, passed[title], count) for title, count in Counter(case.title for case in question.cases).items()]
