"""What is asked."""

from typing import Annotated

from msgspec import Meta, Struct, field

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
    measures: dict[str, bool] = {}
    """The measured scores, and for each whether more is better."""
    modules: list[str] = []
    """The files, beside the main one, that students write in."""
    given_files: list[bytes] = []
    """The digests of the other files that they were given."""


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
    listed_written: dict[str, Points] = field(default={}, name="written")
    allow: list[str] = []
    allow_in: dict[str, list[str]] = {}
    data: dict[str, DataFile] = {}
    limits: Limits = Limits()
    requires: list[str] = []
    files: list[str] = []
    modules: list[str] = []
    remove: list[str] = []
    follow_through: bool = True

    @property
    def written(self) -> dict[str, float]:
        return {id: points for id, points in self.listed_written.items() if id not in self.remove}


class Dataset(Struct, frozen=True):
    """A data file as CSV, split into the rows that students get and the rows that they do not."""

    public: bytes
    held_out: bytes = b""
