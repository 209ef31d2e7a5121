"""Every message between the grader and a worker.

The grader sends `MoveIn` and the files, and waits for `Ready`. Then each `Request` gets one `Response`, and any number
of `Event`s before it. An event may ask a question back, which the grader answers before going on.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from autograder.model.code import Flaw, Loop
from autograder.protocol import wire
from autograder.protocol.codecs import MAX_ITEMS
from autograder.protocol.handles import Handle

Text = Annotated[str, Meta(max_length=5000)]
Mode = Literal["call", "each", "get", "set", "edit", "operate", "import", "copy"]
"""`each` calls once for every row of the arguments, which are columns. `get` and `set` are of an attribute, and `get`
of a variable too. `edit` writes what a test did to its copy into the original. `operate` applies an operator."""
Slot = int | str
"""An argument's position or keyword."""
Layout = Literal["measured", "sized", "unseen"]
"""How a figure's layout could bear on a score: code reads positions, or only the axes' sizes tell, or nothing."""
Quantity = Literal["work", "memory", "fits", "steps"]
Count = Annotated[int, Meta(ge=0, le=2**62)]

PEAK, LARGEST = "peak", "largest"
"""The sites of a memory reading: the peak, and the numbers that the largest single operation handled, in bytes."""
BYTES_IN_A_NUMBER = 8
LOOP, FUNCTION = "loop ", "def "
"""Begin the label of a site that repeats. The lines that it spans come next."""
REFERENCE = Handle("reference", "reference")
"""Its methods are the functions that it answers for, in a follow-through run."""


class Call(Struct, frozen=True, array_like=True):
    name: str
    arguments: bytes
    """Encoded, so that a recorded call is sent as it is, and nothing can change it."""
    on: Handle | None = None
    """The object whose method or attribute `name` is. Without one, `name` is a global."""
    mode: Mode = "call"

    @property
    def is_global(self) -> bool:
        """Whether it uses one of the student's own top-level names."""
        return self.on is None and self.mode != "import"

    def fresh_arguments(self, find: wire.Find | None = None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        args, kwargs = wire.decode(self.arguments, find)
        return tuple(args), kwargs


def by_slot(args: Iterable[Any], kwargs: dict[str, Any]) -> dict[Slot, Any]:
    return dict([*enumerate(args), *kwargs.items()])


def from_slots(arguments: dict[Slot, Any]) -> tuple[list[Any], dict[str, Any]]:
    args = [value for slot, value in arguments.items() if isinstance(slot, int)]
    return args, {slot: value for slot, value in arguments.items() if isinstance(slot, str)}


class Request(Struct, tag=True, array_like=True):
    """From the grader."""


class Response(Struct, tag=True, array_like=True):
    """From a worker. Once student code has run, its type is all that can be trusted."""


class Event(Response):
    """From a worker that is still busy with a request."""


class Obstacle(Event, frozen=True):  # type: ignore[misc]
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
    lineage: Annotated[tuple[Text, ...], Meta(max_length=30)] = ()
    recurs: bool = False
    """The line is a call that led back to itself until the stack ran out."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.error[:80], self.message[:500])))


# Every worker


class MoveIn(Request):
    folder: bytes
    files: int
    setup: "Setup"
    """Without one, the worker can only probe or prepare."""


class Put(Request):
    name: str
    content: bytes


class Ready(Response):
    unable: Text = ""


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
    drawn: list[str] = []
    """These need every statement, since any may draw on a figure."""


class Compiled(Struct):
    """A top-level statement."""

    file: str
    line: int
    code: bytes
    metered_code: bytes
    names: list[str]
    modules: list[str]
    passive: bool
    shows: bool = False
    """Whether it shows the open figures, after which the next plot starts a new one."""


class Plan(Response):
    statements: dict[int, Compiled] = {}
    needed: dict[str, list[int]] = {}
    """What to run for each graded name."""
    vital: dict[str, set[int]] = {}
    problems: list[Problem] = []
    stateless: set[str] = set()
    """The graded names whose code, as far as its text shows, leaves nothing behind from one call to the next."""


class Study(Request):
    """Asked only after a failure, so that right work does not pay for it."""

    code: dict[str, str]
    scripts: dict[str, str]
    names: list[str]


class Studied(Response):
    calls: dict[str, list[str]] = {}
    """For each graded name, the others that its code can reach."""
    flaws: dict[str, list[Flaw]] = {}
    loops: list[Loop] = []
    feeders: dict[str, list[str]] = {}
    """Of those that it reaches, the ones that may also leave it something in a global variable."""


# The work meter


class Order(Struct, frozen=True):
    """What to measure in one run."""

    quantity: Quantity
    name: str
    """The function or method whose calls count."""
    budget: float
    """In steps. A step is a turn of a loop, or as much library work as takes about as long."""
    limits: dict[str, float]
    """The run stops when one of these sites passes its limit, since the verdict is then known."""
    draw: int = 0
    """Each draw gives the student's code other random numbers."""


class Reading(Struct):
    """What a run has cost."""

    counts: dict[str, Count] = {}
    """Work by site, or the peak in bytes."""
    steps: Count = 0
    stopped: bool = False
    unmodelled: dict[tuple[str, str], Count] = {}
    """The elements handed to unknown functions, by site and name."""
    in_blocks: dict[str, Count] = {}
    """Each site's count inside a block that the data did not fill. How that grows is unknown."""
    blamed: str = ""
    """The site that raised the peak most."""
    imported: bool = False
    disturbed: str | None = None
    """The site that stopped or reset `tracemalloc`."""
    seconds: float = 0
    """The CPU time of the counted calls, as seen from outside."""
    turns: dict[str, Count] = {}
    """Of each loop and function."""
    calls: dict[tuple[str, str], Count] = {}
    """Of the student's own functions, by the calling site and the function's first line."""


def site_at(file: str, line: int, label: str) -> str:
    """A place that reports work. It is one string, since the meter looks it up at every step."""
    return f"{line}:{label}:{file}"


def is_loop(site: str) -> bool:
    return site.partition(":")[2].startswith(LOOP)


def lines_of(site: str) -> range:
    """Those that a loop or a function spans."""
    span = re.match(r"\d+:(?:loop|def) (\d{1,9})-(\d{1,9}) ", site)
    return range(int(span[1]), int(span[2]) + 1) if span else range(0)


def locate(site: str) -> tuple[str, int]:
    """The file and the line of a site. Any text is safe, since sites come back from a worker."""
    line, _, rest = site.partition(":")
    return rest.partition(":")[2], int(line[:9]) if line.isdecimal() else 0


# Running a submission


class Open(Struct, tag=True):
    module: str
    files: list[str]
    """The student's own code, as tracebacks name it."""
    local_modules: list[str]
    shared: list[str]
    """The words that one of the student's files may take from another."""
    allowed: list[str]
    metered: bool
    graded: list[str] = []
    uses_torch: bool = False
    replaced: list[str] = []
    """The functions and classes that the reference answers for."""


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


class Tracing(Struct):
    loops: list[Loop]
    stops: bool
    """Whether to end a call that runs on and on."""


class Traced(Struct):
    ending: Literal["returned", "raised", "running"]
    file: Text
    line: int
    turns: Annotated[dict[int, Count], Meta(max_length=100)]
    """By the position of each loop that was reached."""
    variables: Annotated[list[tuple[Text, Text]], Meta(max_length=20)]


class Perform(Request):
    call: Call
    starts_afresh: bool = False
    """Forgets the objects made so far, and seeds the generators again."""
    order: Order | None = None
    most_items: int = MAX_ITEMS
    watched: list[Slot] = []
    """The arguments that are wanted back."""
    holds_items: bool = False
    """Of a list or a dict, the items that it had before the call are wanted."""
    only_changed: bool = False
    """Of those, leaves out the ones that the call did not change."""
    remembers: bool = False
    """Whether the test may hand the answer back, so that the original must be kept."""
    twins: dict[str, bytes] = {}
    tracing: Tracing | None = None


class CallsBack(Event):
    """The code uses what the test lent it. Any number of `Load` and `Perform` may come before `CalledBack`."""

    call: Call
    twins: dict[str, bytes] = {}


class CalledBack(Request):
    value: bytes = b""
    raised: Problem | None = None
    twins: dict[str, bytes] = {}
    after: dict[Slot, bytes] = {}
    """The arguments that the reference changed in place."""
    work: int = 0
    fits: int = 0
    """What the meter charges for the reference's answer."""


class Reply(Response):
    value: bytes = b""
    after: dict[Slot, bytes] = {}
    """The watched arguments, as the call left them."""
    twins: dict[str, bytes] = {}
    printed: Text = ""
    is_missing: bool = False
    unsendable: Text = ""
    forbidden: Problem | None = None
    raised: Problem | None = None
    lost: list[Problem] = []
    """The statements that failed in the student's modules, as this call imported them."""
    denied: Obstacle | None = None
    reading: Reading | None = None
    traced: Traced | None = None


# Running a notebook beside another tool's tests


class OpenNotebook(Struct, tag=True):
    tool: Literal["otter", "nbgrader"]
    file: str
    cells: list[str]
    tests: list[str]
    """An nbgrader test stands in place of a cell, and is named by that cell's number."""
    support: bytes
    layout: Layout
    drifted: str = ""
    """The libraries that it uses in other versions than the course's."""
    is_old_python: bool = False
    seed: int | None = None
    left_out: set[tuple[int, int]] = set()
    """The cell and the number of each statement that must not run."""


Setup = Open | OpenNotebook | None


class RunNotebook(Request):
    pass


class ReachedInCell(Event):
    cell: int
    statement: int
    """From 1. Before the first, IPython is reading the cell."""


class CellFailed(Event):
    cell: int
    error: Text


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
    error: Text = ""
    """The class of a test cell's exception."""
    line: int = 0
    """Of the test cell, where that was raised."""
    value: Text = ""
    """The test cell's last expression, as Jupyter shows it."""
    stderr: Literal["", "test", "other", "failure"] = ""
    """Who wrote to it. A `failure` is the test's own report of one, by unittest or as a traceback."""
    said: Text = ""
    """A digest of what the test wrote there, without its numbers."""


class TestEnded(Event):
    pass


class Finished(Response):
    pass
