"""One attempt by one student, and what the download says about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Literal

from autograder.files.archives import MAX_FILES, MAX_TOTAL_BYTES, Files, Refused, read_members
from autograder.files.entries import Entry

Lms = Literal["Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope", ""]


@dataclass(slots=True)
class Handin:
    id: str
    parts: dict[str, Entry]
    """Files and folders, under the names that the student gave them."""
    lms: Lms = ""
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    """Other ids under which a table may list this student."""
    time: datetime | None = None
    """Without a zone, if the download names none."""
    attempt: int = 0
    """Orders attempts that have no time."""
    late: bool = False
    """Whether the LMS itself calls it late."""
    group: str = ""
    """The same for students who handed in together."""
    assignment: str = ""
    """The LMS's name for the assignment."""
    review: str = ""

    def read(self) -> Files:
        return read_members({name: (file.size, file.read) for name, file in self._files()})

    def stamp(self) -> Iterator[bytes]:
        """What changes when the work changes. A zip lists its checksums, so nothing in it is unpacked."""
        total = 0
        try:
            for name, file in self._files():
                total += (size := file.size)
                yield ascii((name, size, total <= MAX_TOTAL_BYTES and file.checksum())).encode()
        except (Refused, OSError) as error:
            yield ascii(error).encode()

    def _files(self) -> Iterator[tuple[str, Entry]]:
        for name, part in self.parts.items():
            if part.is_folder:
                prefix = f"{name}/" if len(self.parts) > 1 else ""
                yield from ((prefix + path, file) for path, file in islice(part.files(), MAX_FILES + 1))
            else:
                yield name, part
