"""All that marking needs from the reference, as data. With it, the tests run where the reference is absent."""

from fractions import Fraction

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.model.assignment import Dataset
from autograder.protocol.messages import Call


class Ending(Struct, frozen=True):
    """How a call ended: with an encoded value, or with a failure's message."""

    value: bytes = b""
    failure: str = ""
    is_right: bool = False
    """Stands in for a value that would give the reference's away."""


class Answer(Struct, frozen=True):
    """One call that a test makes, and the reference's reply. `value` is encoded.

    Students get the public ones. So of a reply that is not compared only the form is kept, and the arguments are
    left out if such a reply may have gone into them.
    """

    call: Call
    parameters: list[str]
    value: bytes
    compared: bool
    run: int = 0
    """Each size of a cost measurement is a run of its own, since a verdict may skip it."""


class Symptom(Struct, frozen=True):
    """How a known mistake fails one test."""

    hint: str
    endings: list[Ending]


class Case(Struct, frozen=True):
    """One test with one set of parameters."""

    id: str
    title: str
    hidden: bool
    share: tuple[int, int]
    hint: str
    seed: str
    answers: list[Answer] = []
    symptoms: list[Symptom] = []
    metered: bool = False
    """Whether it uses the `cost` fixture."""
    stretch: bool = False

    @property
    def points(self) -> Fraction:
        return Fraction(*self.share)


class Question(Struct, frozen=True):
    id: str
    points: float
    """With the hidden tests, even in a recording that lacks them."""
    needs: str
    cases: list[Case]
    """Public ones come first: once a worker has seen a hidden input, nothing it says reaches the student."""

    def public(self) -> "Question":
        return replace(self, cases=[case for case in self.cases if not case.hidden])

    @property
    def metered(self) -> bool:
        return any(case.metered for case in self.cases)

    @property
    def names(self) -> list[str]:
        """The functions and classes that its tests call."""
        return list(dict.fromkeys(a.call.name for case in self.cases for a in case.answers if not a.call.on))


class Recording(Struct, frozen=True):
    slug: str
    names: list[str]
    """The functions and classes that the tests call."""
    template: str
    """The script that students start from."""
    questions: list[Question]
    datasets: dict[str, Dataset]
    libraries: list[str]
    """What a worker needs in order to decode the inputs."""
    metered: list[str] = []
    """The names that cost questions call."""

    def public(self) -> "Recording":
        datasets = {name: Dataset(table.public) for name, table in self.datasets.items()}
        return replace(self, questions=[question.public() for question in self.questions], datasets=datasets)

    def data_files(self) -> dict[str, bytes]:
        """The data as students find it in their folder."""
        return {f"data/{name}.csv": table.public for name, table in self.datasets.items()}

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decode(cls, data: bytes) -> "Recording":
        return msgspec.msgpack.decode(data, type=cls)
