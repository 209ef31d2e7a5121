"""What was handed in."""

import re
from collections import Counter

from msgspec import Struct

from autograder.model.results import Place


class Submission(Struct, frozen=True):
    name: str
    """The graded file's name."""
    code: dict[str, str] = {}
    """Source by the name that feedback uses: a script's own, or one for each cell of a notebook."""
    is_notebook: bool = False
    files: dict[str, bytes] = {}
    """What lay beside the graded file, by relative path."""
    unreadable: str = ""
    """Why there is nothing to grade, if so."""
    review: str = ""
    """Why a person should look at the choice of file, if so."""

    def scripts(self) -> dict[str, str]:
        """The Python files beside the graded one."""
        return {name: text.decode(errors="replace") for name, text in self.files.items() if name.endswith(".py")}

    def shared_words(self) -> list[str]:
        """The words that stand in more than one of its files of code, and so the names that they can share."""
        scripts = self.scripts().values()
        sources = [*scripts, "\n".join(self.code.values())] if scripts else []
        files = Counter(word for source in sources for word in set(re.findall(r"\w+", source)))
        return sorted(word for word, count in files.items() if count > 1)

    def place(self, file: str, line: int) -> Place | None:
        """A line of the student's code, if there is such a line."""
        lines = (self.code.get(file) or self.files.get(file, b"").decode(errors="replace")).split("\n")
        source = lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""
        return Place(file, line, source) if source else None
