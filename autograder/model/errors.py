"""Errors that end a command."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A wrong call or unreadable input. The message is one sentence with the cause and the fix."""

    def __init__(self, cause: str, fix: str = "") -> None:
        """The fix is given apart where a caller may know a better one."""
        super().__init__(f"{cause}; {fix}" if fix else cause)
        self.cause = cause


class Slip(UserError):
    """A test asks what cannot be done. The cause completes "The test ...", and whoever runs it adds the line."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.fix = fix


class Trouble(Exception):
    """The grader's own misfortune, such as a full disk. The work is tried again, and it never becomes a mark."""


def listing(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def suggest(name: str, known: Iterable[str]) -> str:
    """The fix for a name that does not exist, as the end of a sentence."""
    names = list(known)
    if nearest := get_close_matches(name, names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"choose from {', '.join(names)}." if names else "there are none."
