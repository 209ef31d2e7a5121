"""Looks people up by ids and names as they are typed."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")

_GROUPED = re.compile(r"\d{1,3}([,. ])\d{3}(?:\1\d{3})*")


class Index(Generic[Item]):
    """Finds by the exact id if it can, else as a spreadsheet may have changed its case, zeros or separators."""

    def __init__(self, items: Iterable[Item], ids: Callable[[Item], Iterable[str]]) -> None:
        self._items: dict[tuple[bool, str], dict[Item, None]] = {}
        for item in items:
            for id in filter(None, ids(item)):
                for key in ((True, id), (False, _loose(id)), (False, _loose(id.partition("@")[0]))):
                    self._items.setdefault(key, {})[item] = None

    def find(self, *ids: str) -> list[Item]:
        """The first id that means one item decides. Otherwise, all that the first known id may mean."""
        keys = [(True, id) for id in ids] + [(False, _loose(id)) for id in ids]
        found = [self._items[key] for key in keys if key in self._items]
        return list(next((items for items in found if len(items) == 1), found[0] if found else {}))


def caseless(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _loose(id: str) -> str:
    if _GROUPED.fullmatch(id := caseless(id)):
        id = re.sub(r"\D", "", id)
    return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", id)


def _words(name: str) -> list[str]:
    """Vowel signs and accents are parts of a word, though they are not letters."""
    return "".join(c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in caseless(name)).split()


def spellings(name: str) -> list[str]:
    """Run together as Canvas does, starting from each word in turn, so that the surname may come first or last."""
    words = _words(name)[:8]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def may_be_one(listed: str, given: str) -> bool:
    return not (listed and given) or any(word in "".join(_words(given)) for word in _words(listed))
