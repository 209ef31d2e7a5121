"""Every message between the grader and a worker.

The grader sends `MoveIn`, the files and a setup, and waits for `Ready`. Then each `Request` gets one `Response`, and
any number of `Event`s before it. An event may ask a question back, which the grader answers before going on.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.protocol.calls import Call
from autograder.protocol.codecs import MAX_ITEMS
from autograder.protocol.metering import Order, Reading

Text = Annotated[str, Meta(max_length=5000)]
Layout = Literal["measured", "sized", "unseen"]
"""How a figure's layout could bear on a score: code reads positions, or only the axes' sizes tell, or nothing."""


class Request(Struct, tag=True, array_like=True):
    """From the grader."""


class Response(Struct, tag=True, array_like=True):
    """From a worker. Once student code has run, its type is all that can be trusted."""


class Event(Response):
    """From a worker that is still busy with a request."""


class Obstacle(Struct, frozen=True):
    """Something other than the student's work that may have kept it from working."""

    text: Text
    is_full_disk: bool = False


class Problem(Struct):
    """An error in student code."""

    error: Text
    message: Text
    file: Text = ""
    line: int = 0
    function: Text = ""
    lacks: Text = ""
    """The name that was not defined."""
    obstacle: Obstacle | None = None
    names: list[Text] = []
    """What a statement that failed would have defined."""
    statement: int = -1

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.error[:80], self.message[:500])))


# Every worker


class MoveIn(Request):
    folder: bytes
    files: int


class Put(Request):
    name: str
    content: bytes


class Ready(Response):
    unable: Text = ""


class Begin(Request):
    """Carries out a setup that needs no further request."""


# The probe of the confinement


class Probe(Request):
    files: list[bytes]
    folder: bytes


class Gaps(Response):
    attempts: list[str]


# Reading a submission


class Prepare(Request):
    code: dict[str, str]
    names: list[str]
    local_modules: list[str]
    metered: list[str]
    """What these names need is compiled a second time, for the workers of cost questions."""


class Compiled(Struct):
    """A top-level statement."""

    file: str
    line: int
    code: bytes
    metered_code: bytes
    names: list[str]
    modules: list[str]
    passive: bool


class Plan(Response):
    statements: dict[int, Compiled] = {}
    needed: dict[str, list[int]] = {}
    """What to run for each graded name."""
    vital: dict[str, set[int]] = {}
    problems: list[Problem] = []


# Running a submission


class Open(Request):
    module: str
    files: list[str]
    """The student's own code, as tracebacks name it."""
    local_modules: list[str]
    shared: list[str]
    """The words that one of the student's files may take from another."""
    allowed: list[str]
    metered: bool


class Load(Request):
    statements: dict[int, Compiled]


class Loaded(Response):
    problems: list[Problem]


class Reached(Event):
    statement: int


class Alarm(Event):
    """The code touches the grader's instruments."""

    file: Text
    line: int


class Perform(Request):
    call: Call
    starts_afresh: bool = False
    """Forgets the objects made so far, and seeds the generators again."""
    order: Order | None = None
    most_items: int = MAX_ITEMS
    wants_changes: bool = False


class Reply(Response):
    value: bytes = b""
    changed: dict[int | str, bytes] = {}
    """The arguments that the call changed, by position or keyword, if they were wanted."""
    printed: Text = ""
    is_missing: bool = False
    unsendable: Text = ""
    forbidden: Problem | None = None
    raised: Problem | None = None
    lost: list[Problem] = []
    """The statements that failed in the student's modules, as this call imported them."""
    denied: Obstacle | None = None
    reading: Reading | None = None


# Running a notebook beside another tool's tests


class OpenNotebook(Request):
    file: str
    cells: list[str]
    left_out: set[tuple[int, int]]
    """The cell and the number of each statement that must not run."""
    tests: list[str]
    support: bytes
    seed: int | None
    layout: Layout


class ReachedInCell(Event):
    cell: int
    statement: int
    """From 1. Before the first, IPython is reading the cell."""


class CellFailed(Event):
    cell: int
    error: Text


class Met(Event):
    obstacle: Obstacle


class Renamed(Event):
    """The notebook calls itself by another name than it has."""


class WantsTest(Event):
    """Answered by `TestText`."""

    name: Text


class TestText(Request):
    source: str | None
    """None if there is no such test."""
    left_out: list[int] = []


class ReachedCase(Event):
    number: int


class CaseEnded(Event):
    passed: bool
    message: Text = ""
    forgiven: bool = False
    """It passed only because NumPy 2's way of printing was overlooked."""
    escaped: bool = False
    """It raised what would have ended the other tool's whole run."""


class TestEnded(Event):
    pass


class Finished(Response):
    pass
