"""HTML. Every value is escaped, and each page's policy forbids whatever it did not bring with it."""

import base64
import functools
import hashlib
import statistics
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from autograder.files.text import printable
from autograder.model.assignment import Assignment
from autograder.model.grades import Grade, Pair
from autograder.model.results import QuestionResult, Result, number
from autograder.reports.growth import growth_svg

TEMPLATES = Path(__file__).parent / "templates"
BINS = 10
NEARLY_EVERYONE = 0.9
FEWEST_FOR_A_WARNING = 5


@functools.cache
def template(name: str) -> Any:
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


@dataclass
class Struggles:
    """What went wrong, and for how many students."""

    hints: Counter[tuple[str, str]] = field(default_factory=Counter)
    tests: Counter[tuple[str, str, bool]] = field(default_factory=Counter)

    def warnings(self) -> list[str]:
        found = []
        for (question, title, is_failure), failed in sorted(self.tests.items()):
            tried = failed + self.tests[question, title, False]
            if is_failure and tried >= FEWEST_FOR_A_WARNING and failed >= NEARLY_EVERYONE * tried:
                found.append(
                    f"{failed:,} of the {tried:,} students who tried {question} fail “{title.rstrip('.')}”. "
                    "Check the test and the handout before you release the marks."
                )
        return found


def report_page(
    assignment: Assignment,
    grades: list[Grade],
    details: Iterable[tuple[bytes, dict[str, str]]],
    struggles: Struggles,
    pairs: list[Pair],
    notices: list[str],
) -> Iterator[bytes]:
    """In pieces, since the whole may be large. `details` are each grade's `student_details` and written answers."""
    script = asset("report.js")
    shares = [grade.score / (grade.max_score or 1) for grade in grades if grade.score is not None]
    bins = Counter(max(0, min(int(round(share * BINS, 6)), BINS - 1)) for share in shares)
    scores = [grade.score for grade in grades if grade.score is not None]
    page = template("report.html").render(
        assignment=assignment,
        most=grades[0].max_score,
        statuses=Counter(grade.status for grade in grades),
        count=len(grades),
        median=statistics.median(scores) if scores else None,
        mean=statistics.fmean(scores) if scores else None,
        bins=[bins[number] for number in range(BINS)],
        rates={id: _rates(id, points, grades) for id, points in assignment.questions.items()},
        mistakes=sorted(struggles.hints.items(), key=lambda item: (-item[1], item[0]))[:8],
        warnings=struggles.warnings(),
        notices=notices,
        pairs=pairs,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    yield page.encode()
    yield _data("assignment", {"questions": assignment.questions, "written": assignment.written})
    yield _data("grades", grades)
    for position, (packed, answers) in enumerate(details):
        yield b'<script type="text/plain" id="details-%d">%s</script>\n' % (position, packed) if packed else b""
        yield _data(f"answers-{position}", answers) if answers else b""
    yield f"<script>{script}</script>\n</body>\n</html>\n".encode()


def _rates(id: str, points: float, grades: list[Grade]) -> tuple[float, float]:
    """The shares of the graded students with all of a question's points, and with some."""
    scores = [grade.questions[id] for grade in grades if id in grade.questions]
    full, some = sum(score >= points for score in scores), sum(0 < score < points for score in scores)
    return full / (len(scores) or 1), some / (len(scores) or 1)


def _data(id: str, value: object) -> bytes:
    text = msgspec.json.encode(value).replace(b"<", b"\\u003c")  # or a student's text could end the element
    return b'<script type="application/json" id="%s">%s</script>\n' % (id.encode(), text)
