"""What is asked."""

from typing import Annotated

from msgspec import Meta, Struct

Points = Annotated[float, Meta(ge=0, le=1e6)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]


class Assignment(Struct, frozen=True):
    """All that choosing a file, a gradebook or a report needs to know, whichever tool it was written for."""

    title: str
    questions: dict[str, float]
    """Each autograded question's points, in order."""
    points: float
    written: dict[str, float] = {}
    """The points of the questions that a person marks."""
    slug: str = ""
    names: list[str] = []
    """What the tests look for in a student's code."""
    template: str = ""
    """The stubs that students start from."""
    given_code: str = ""
    """All the code that every student was given."""
    notices: list[str] = []
    """What the grader should know, such as a setting that is not honoured."""


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds = 5
    load_seconds: Seconds = 10
    memory_mb: Annotated[int, Meta(ge=64)] = 1024


class DataFile(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    drop: list[str] = []
    rename: dict[str, str] = {}
    held_out: Annotated[float, Meta(ge=0, lt=1)] = 0


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of assignment.toml."""

    title: str
    points: dict[str, Points] = {}
    written: dict[str, Points] = {}
    allow: list[str] = []
    allow_in: dict[str, list[str]] = {}
    data: dict[str, DataFile] = {}
    limits: Limits = Limits()


class Dataset(Struct, frozen=True):
    """A data file as CSV, split into the rows that students get and the rows that they do not."""

    public: bytes
    held_out: bytes = b""
