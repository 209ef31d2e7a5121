"""What was scored. Every report and export is a view of these."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Kind = Literal[
    "load", "unwritten", "raised", "limit", "forbidden", "type", "shape", "values", "cost", "measured", "skipped"
]
Status = Literal["ok", "needs_review", "missing", "excused", "error"]

DECIMALS = 4

# The grader alone words these, so they cannot carry a hidden input back to the student.
_OWN_WORDS = ("unwritten", "limit", "measured", "skipped")
_VERDICTS = {
    "load": "Your code did not load.",
    "raised": "Your code raised an error.",
    "forbidden": "Your code called a library function that this question does not allow.",
    "limit": "Your code ran out of time or memory.",
    "cost": "The cost of your code grows faster than the bound allows.",
}


def verdict(kind: Kind) -> "Failure":
    """A failure that tells only its kind."""
    return Failure(kind, _VERDICTS[kind]) if kind in _VERDICTS else Failure("values", "This test did not pass.")


class Place(Struct, frozen=True):
    """A line of the student's code."""

    file: str
    line: int
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class Growth(Struct, frozen=True):
    """How counted work or peak memory grew, beside the bound that was asked."""

    quantity: Literal["work", "memory", "steps"]
    variable: str
    sizes: list[int]
    measured: list[float]
    allowed: list[float]
    """The bound's curve, scaled to start at the first measurement."""
    bound: str
    place: Place | None = None


class Measure(Struct, frozen=True):
    """A figure that earns points on a straight line, from none at `zero` to all at `full`."""

    name: str
    value: float | None
    """None if it was not a finite number."""
    zero: float
    full: float

    @property
    def is_rising(self) -> bool:
        return self.full > self.zero

    @property
    def share(self) -> float:
        if self.value is None:
            return 0.0
        return min(1.0, max(0.0, round((self.value - self.zero) / (self.full - self.zero), 9)))

    def __str__(self) -> str:
        value = "not a finite number" if self.value is None else f"{self.value:.4g}"
        return f"{self.name} is {value}. Points go from none at {self.zero:g} to all at {self.full:g}."


class Trace(Struct, frozen=True):
    """What the student's own code did in a failing call."""

    ending: Literal["returned", "raised", "running"]
    place: Place | None
    loops: list[tuple[Place, int]]
    """How many turns each made in all."""
    variables: list[tuple[str, str]]

    def account(self) -> str:
        in_all = " in all" * (len(self.loops) > 1)
        lines = [f"the loop on line {at.line} ran {_times(turns)}{in_all}: {at.source}" for at, turns in self.loops]
        if self.place and self.ending != "raised":
            verb = "returned" if "return" in self.place.source else "ended"
            verb = "was still running" if self.ending == "running" else verb
            lines.append(f"it {verb} on line {self.place.line}: {self.place.source}")
        return "\n".join(lines)


class Failure(Struct, frozen=True, omit_defaults=True):
    """The first cause of a failed test."""

    kind: Kind
    message: str
    place: Place | None = None
    call: str = ""
    expected: str = ""
    got: str = ""
    printed: str = ""
    name: str = ""
    """What is not defined, or not written yet."""
    replay: tuple[int, int] | None = None
    """Where `call` starts and stops among the case's recorded calls, if the test made just those."""
    error: str = ""
    """The class of the exception."""
    size: int = 0
    """Of the input, in bytes."""
    trace: Trace | None = None
    loop: Place | None = None
    """The one that repeats the work of `place`."""


class Skipped(Struct, frozen=True):
    """A top-level statement that did not load."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line} was skipped: {self.cause}"


class CaseResult(Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    hidden: bool
    points: float
    score: float
    failure: Failure | None = None
    hint: str = ""
    review: str = ""
    """Why a person should look at this verdict, if so."""
    growth: Growth | None = None
    in_public: "CaseResult | None" = None
    """How a public test stands on the public tests alone, if a hidden one changed its points or its hint."""
    measures: list[Measure] = []
    clues: list[str] = []
    """What the answers and the code show of the mistake, without an author's help."""
    given: list[str] = []
    """The functions that the reference answered for, when the test was run again."""
    follows: list[str] = []
    """The failing functions that the code calls, where nothing has shown whether they are to blame."""
    is_met: bool = False
    """The code passed it, and it earns nothing on another test's account."""
    echo: Failure | None = None
    """The same crash on an input that is no secret. It is shown in place of a hidden test's own."""

    @property
    def is_right(self) -> bool:
        return self.is_met or not self.failure

    def upstream(self) -> str:
        """What other questions' functions have to do with the verdict."""
        if self.follows:
            names = listed(self.follows)
            return f"This probably follows from the failure of {names}. Fix that first."
        if not self.given:
            return ""
        return f"{'It fails even' if self.failure else 'Right,'} given a right {listed(self.given)}."

    def before_release(self) -> "CaseResult":
        """As it is shown while the hidden tests' verdicts are secret."""
        return self.in_public or self

    def details(self) -> list[tuple[str, str]]:
        """What explains the failure below its message, as labels and texts."""
        if not (failure := self.failure):
            return []
        place = f"{failure.place}: {failure.place.source}" if failure.place else ""
        trace = failure.trace
        details = [
            ("call", failure.call),
            ("expected", failure.expected),
            ("got", failure.got),
            ("your line", place),
            ("your loop", f"{failure.loop}: {failure.loop.source}" if failure.loop else ""),
            ("your code", trace.account() if trace else ""),
            ("variables", "\n".join(map(" = ".join, trace.variables)) if trace else ""),
            ("printed", failure.printed.rstrip()),
            ("upstream", self.upstream()),
            ("notice", "\n".join(self.clues)),
            ("hint", self.hint),
        ]
        return [(label, text) for label, text in details if text]

    def feedback(self) -> str:
        """The failure as plain text."""
        return "\n".join([self.failure.message, *map("".join, aligned(self.details()))]) if self.failure else ""

    def complaint(self) -> str:
        """For a tool that fails a test on any text. A bound that is met has none."""
        return "" if self.is_met else self.feedback()

    def for_student(self) -> "CaseResult":
        """Of a hidden test, only the title, the verdict, and advice that holds nothing of its inputs."""
        if not self.hidden:
            return self
        failure = self.failure
        if failure and self.echo:
            failure = self.echo
        elif failure and failure.kind in _OWN_WORDS:
            failure = Failure(failure.kind, failure.message)
        elif failure and failure.kind in _VERDICTS:
            failure = verdict(failure.kind)
        elif failure:
            failure = Failure("values", "This hidden test did not pass.")
        kept = {field: getattr(self, field) for field in ("hint", "measures", "clues", "given", "follows", "is_met")}
        return CaseResult("", self.title, True, self.points, self.score, failure, **kept)


class QuestionResult(Struct, frozen=True):
    id: str
    points: float
    score: float
    cases: list[CaseResult]

    @property
    def first_failed(self) -> CaseResult | None:
        """The plainest case of the first failure, ahead of any test that was skipped on its account."""
        return next((alike[0] for alike in self.failures()), None)

    def failures(self) -> list[list[CaseResult]]:
        """The failed cases, grouped by cause. Each group starts with its smallest public input."""
        failed = [(case, case.failure) for case in self.cases if case.failure]
        causes = [pair for pair in failed if pair[1].kind != "skipped"]
        groups: dict[tuple[object, ...], list[tuple[CaseResult, Failure]]] = {}
        for case, failure in causes or failed:
            kind = "values" if failure.kind in ("type", "shape") else failure.kind
            cause: tuple[object, ...] = (kind, case.hint, failure.place if kind in ("raised", "cost") else None)
            if case.hidden and not failure.place:  # all that a student knows of it may fit a failure they have seen
                alike = (known for known in groups if known[:2] == cause[:2] or (kind, case.hint) == ("values", ""))
                cause = next(alike, cause)
            groups.setdefault(cause, []).append((case, failure))
        ranked = (sorted(group, key=lambda pair: (pair[0].hidden, pair[1].size)) for group in groups.values())
        return [[case for case, _ in group] for group in ranked]

    @property
    def passed(self) -> bool:
        return not any(case.failure for case in self.cases)

    @property
    def earns_half(self) -> bool:
        points = sum(case.points for case in self.cases)
        return self.passed or (points > 0 and 2 * sum(case.score for case in self.cases) >= points - 1e-9)

    @property
    def given(self) -> list[str]:
        """The functions whose faults were not held against it."""
        return list(dict.fromkeys(name for case in self.cases if not case.failure for name in case.given))

    @property
    def follows(self) -> list[str]:
        return list(dict.fromkeys(name for case in self.cases for name in case.follows))

    def tests(self) -> list[tuple[str, list[CaseResult]]]:
        """The cases under each title."""
        titles = dict.fromkeys(case.title for case in self.cases)
        return [(title, [case for case in self.cases if case.title == title]) for title in titles]

    def public_part(self) -> "QuestionResult":
        """Its cases as far as the public tests show."""
        return replace(self, cases=[case.before_release() for case in self.cases if not case.hidden])


class Result(Struct, frozen=True):
    file: str
    questions: list[QuestionResult]
    notes: list[str] = []
    """Remarks on the whole submission. Like `skipped`, they are safe to show to the student."""
    review: list[str] = []
    """Why a person should look at this mark. For staff."""
    rescaled: tuple[float, float] | None = None
    """The score and the points, where a course's settings make them other than the questions' sums."""
    skipped: list[Skipped] = []

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *map(str, self.skipped)]

    @property
    def score(self) -> float:
        if self.rescaled:
            return self.rescaled[0]
        return round(sum(question.score for question in self.questions), DECIMALS)

    @property
    def points(self) -> float:
        if self.rescaled:
            return self.rescaled[1]
        return round(sum(question.points for question in self.questions), DECIMALS)

    @property
    def passed(self) -> bool:
        return all(question.passed for question in self.questions)

    def measures(self) -> dict[str, Measure]:
        """Each is the mean over the cases that take it, and over the hidden ones alone if there are any."""
        taken: dict[str, list[tuple[bool, Measure]]] = {}
        for case in (case for question in self.questions for case in question.cases):
            for measure in case.measures:
                taken.setdefault(measure.name, []).append((case.hidden, measure))
        means = {}
        for name, pairs in taken.items():
            values = [measure.value for hidden, measure in pairs if hidden == max(hidden for hidden, _ in pairs)]
            if None not in values:
                means[name] = replace(pairs[0][1], value=sum(value or 0 for value in values) / len(values))
        return means

    @property
    def status(self) -> Status:
        return "needs_review" if self.review else "ok"

    def for_student(self) -> "Result":
        questions = [replace(q, cases=[case.for_student() for case in q.cases]) for q in self.questions]
        return replace(self, questions=questions, review=[])


def aligned(details: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Labels padded to one width, and texts whose later lines line up with their first."""
    return [(f"{label + ':':<11}", text.replace("\n", "\n" + " " * 11)) for label, text in details]


def listed(names: list[str]) -> str:
    """Names of code, as in "`a`, `b` and `c`"."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def number(points: float) -> str:
    """Points as people write them: 3, 2.5, 0.3333."""
    return f"{Decimal(f'{points:.{DECIMALS}f}').normalize():f}"


def figure(value: float) -> str:
    """A measured value to six digits, which is as far as ranks go."""
    return f"{Decimal(f'{value + 0.0:.6g}'):f}"


def cell(value: str | float | None) -> str:
    return value if isinstance(value, str) else "" if value is None else number(value)
