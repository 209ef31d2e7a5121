"""The class report, for staff."""

import base64
import hashlib
import statistics
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from autograder.model.assignment import Assignment
from autograder.model.grades import Grade
from autograder.model.likeness import Likeness
from autograder.model.results import Result, figure
from autograder.model.writing import Brief, Writing
from autograder.reports.markup import Picture
from autograder.reports.pages import asset, template

BINS = 10
NEARLY_EVERYONE = 0.9
FEWEST_FOR_A_WARNING = 5
MAX_PICTURE_BYTES = 50 * 2**20
"""In all. A browser has to load the page whole."""


class Details(NamedTuple):
    result: Result
    sources: dict[str, str]
    writings: dict[str, Writing]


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
    brief: Brief,
    grades: list[Grade],
    details: Iterable[Details | None],
    picture: Picture,
    struggles: Struggles,
    likeness: Likeness,
    notices: list[str],
) -> Iterator[bytes]:
    """In pieces, since the whole may be large. There are `details` for each grade that has a result."""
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
        rankings={name: _ranking(name, is_rising, grades) for name, is_rising in assignment.measures.items()},
        mistakes=sorted(struggles.hints.items(), key=lambda item: (-item[1], item[0]))[:8],
        warnings=struggles.warnings(),
        notices=notices,
        likeness=likeness,
        brief=brief,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    yield page.encode()
    yield _data("assignment", {"questions": assignment.questions, "written": assignment.written})
    yield _data("grades", grades)
    picture = _rationed(picture)
    for position, (grade, found) in enumerate(zip(grades, details, strict=False)):
        if not found:
            continue
        shown = template("details.html").render(assignment=assignment, grade=grade, **found._asdict())
        packed = base64.b64encode(zlib.compress(shown.encode()))  # until it is opened
        yield b'<script type="text/plain" id="details-%d">%s</script>\n' % (position, packed)
        writings = {
            id: writing for id, writing in found.writings.items() if id in assignment.written and not writing.is_blank
        }
        if writings:
            answer = template("writing.html").render
            yield _data(f"answers-{position}", {id: answer(writing=w, picture=picture) for id, w in writings.items()})
    yield f"<script>{script}</script>\n</body>\n</html>\n".encode()


def _rationed(picture: Picture) -> Picture:
    room = MAX_PICTURE_BYTES

    def within_limit(name: str) -> bytes | None:
        nonlocal room
        content = picture(name) if room > 0 else None
        room -= len(content or b"")
        return content

    return within_limit


def _rates(id: str, points: float, grades: list[Grade]) -> tuple[float, float]:
    """The shares of the graded students with all of a question's points, and with some."""
    scores = [grade.questions[id] for grade in grades if id in grade.questions]
    full, some = sum(score >= points for score in scores), sum(0 < score < points for score in scores)
    return full / (len(scores) or 1), some / (len(scores) or 1)


def _ranking(name: str, is_rising: bool, grades: list[Grade]) -> list[tuple[int, Grade, str]]:
    """The best first. Equal figures share a rank."""
    measured = sorted((g for g in grades if name in g.measures), key=lambda g: g.measures[name], reverse=is_rising)
    ranks: dict[str, int] = {}
    rows = ((position, grade, figure(grade.measures[name])) for position, grade in enumerate(measured, 1))
    return [(ranks.setdefault(value, position), grade, value) for position, grade, value in rows]


def _data(id: str, value: object) -> bytes:
    text = msgspec.json.encode(value).replace(b"<", b"\\u003c")  # or a student's text could end the element
    return b'<script type="application/json" id="%s">%s</script>\n' % (id.encode(), text)
