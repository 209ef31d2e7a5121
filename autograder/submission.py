"""What was handed in."""

import re
from collections import Counter

from msgspec import Struct


class Submission(Struct, frozen=True):
    name: str
    """The graded file's name."""
    code: dict[str, str] = {}
    """Source by the name that feedback uses: a script's own, or one for each cell of a notebook."""
    prose: list[str] = []
    """A notebook's Markdown cells."""
    is_notebook: bool = False
    files: dict[str, bytes] = {}
    """What lay beside the graded file, by relative path."""
    unreadable: str = ""
    """Why there is nothing to grade, if so."""
    review: str = ""
    """Why a person should look at the choice of file, if so."""

    def shared_words(self) -> list[str]:
        """The words that stand in more than one of its files of code, and so the names that they can share."""
        scripts = [text.decode(errors="replace") for name, text in self.files.items() if name.endswith(".py")]
        sources = [*scripts, "\n".join(self.code.values())] if scripts else []
        files = Counter(word for source in sources for word in set(re.findall(r"\w+", source)))
        return sorted(word for word, count in files.items() if count > 1)

    def line(self, file: str, number: int) -> str:
        """A line of the student's code, or nothing if there is no such line."""
        source = self.code.get(file) or self.files.get(file, b"").decode(errors="replace")
        lines = source.split("\n")
        return lines[number - 1].strip()[:200] if 0 < number <= len(lines) else ""
