"""One call and what came of it, and whether that is how a known mistake ends."""

from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from autograder.marking.comparing import Comparison, agrees, close, is_equivalence
from autograder.marking.display import name_of, show
from autograder.marking.recording import Ending
from autograder.protocol import wire
from autograder.protocol.handles import Handle
from autograder.protocol.messages import Call, Slot

Site = tuple[CodeType, int]
"""The instruction in a test that makes a call."""


class Manner(NamedTuple):
    """How a stand-in makes its calls."""

    comparison: Comparison | None = None
    changing: tuple[str, ...] = ()
    """The parameters that the call is to change in place."""
    items: bool = False
    """Whether what they hold is to change itself, so that putting something new in its place does not count."""
    site: Site | None = None


class Miss(NamedTuple):
    """A comparison that failed."""

    comparison: Comparison
    got: Any
    want: Any
    parameter: str
    """The argument that was compared, if it was not the answer."""

    @property
    def expected(self) -> str:
        label = f"{self.parameter} = " if self.parameter else ""
        return label + show(self.want) + ("" if is_equivalence(self.comparison) else "\n(one of the right answers)")


@dataclass
class Exchange:
    call: Call
    parameters: list[str]
    comparison: Comparison | None
    run: int
    edits: list[Call] = field(default_factory=list)
    """What the test did to its copies of the student's data since the last call."""
    got: Any = None
    after: dict[Slot, Any] = field(default_factory=dict)
    """The arguments that it was to change, as it left them."""
    failure: str = ""
    should_raise: str = ""
    shown: str = ""
    """What differs from what was expected, where that is not the answer."""
    miss: Miss | None = None
    site: Site | None = None

    @property
    def outcome(self) -> Any:
        return (self.got, *self.after.values()) if self.after else self.got

    def name_of(self, slot: Slot) -> str:
        return name_of(slot, self.parameters)

    def ended_as(self, ending: Ending) -> bool:
        if ending.is_right:
            return not self.failure
        if self.failure or ending.failure:
            return self.failure == ending.failure
        # Two answers that are as good as each other need not come from the same mistake.
        own = [self.comparison] if self.comparison and is_equivalence(self.comparison) and not self.after else []
        return any(agrees(comparison, self.outcome, wire.decode(ending.value)) for comparison in (close(), *own))


def is_data(value: Any) -> bool:
    """Whether it holds anything that can be compared."""
    if isinstance(value, list | tuple) and value:
        return any(map(is_data, value))
    return value is not None and not isinstance(value, Handle)
