"""The answers of a pen-and-paper quiz: a number, one choice, several choices."""

import math
import re
from collections.abc import Iterable
from typing import Any

from autograder.marking.comparing import Comparison, equivalence
from autograder.marking.comparing.containers import Mismatch, as_array, wrong_type


def as_number(got: Any) -> float:
    """One finite number, or the test fails with a message that says so."""
    array = as_array(got, ())
    if array.dtype.kind not in "iuf":
        raise wrong_type(got, "a number")
    if not math.isfinite(array):
        raise Mismatch("values", f"Expected a finite number, but got {array}.")
    return float(array)


def as_choices(got: Any, options: Iterable[Any]) -> set[Any]:
    """The options that an answer picks, however it spells them: `["a", "c"]`, `"A, C"`, `"(a) and (c)"`, `"ac"`."""
    known = {_plain(option): option for option in options}
    if hasattr(got, "tolist"):
        got = got.tolist()
    if got is None or isinstance(got, dict):
        raise wrong_type(got, f"a choice from {_listed(known.values())}")
    picked = set[Any]()
    for item in got if isinstance(got, list | tuple | set) else [got]:
        words = _words(_plain(item), known)
        if not set(words) <= known.keys():
            raise Mismatch("values", f"{item!r:.60} is not a choice from {_listed(known.values())}.")
        picked.update(known[word] for word in words)
    return picked


def as_choice(got: Any, options: Iterable[Any]) -> Any:
    """The one option that an answer picks."""
    options = list(options)
    if len(picked := as_choices(got, options)) != 1:
        raise Mismatch("shape", f"Choose exactly one of {_listed(options)}.")
    return picked.pop()


def choice(options: Iterable[Any]) -> Comparison:
    """The reference's option."""
    return _same_pick(as_choice, list(options), "That is not the right choice.")


def choices(options: Iterable[Any]) -> Comparison:
    """All of the reference's options, and no other."""
    return _same_pick(as_choices, list(options), "Those are not exactly the right choices.")


def _same_pick(read: Any, options: list[Any], complaint: str) -> Comparison:
    def compare(got: Any, want: Any, args: tuple[Any, ...]) -> None:
        if read(got, options) != read(want, options):
            raise Mismatch("values", complaint)

    return equivalence(compare)


def _plain(option: Any) -> str:
    text = f"{option:g}" if isinstance(option, float) else str(option)
    return " ".join(text.casefold().split()).strip(" ()[]{}'\"").rstrip(".)")


def _words(text: str, known: dict[str, Any]) -> list[str]:
    if text in known:
        return [text]
    words: list[str] = []
    for part in re.split(r"[,;&]|\band\b", text):
        words += [_plain(part)] if _plain(part) in known else map(_plain, part.split())
    are_letters = all(len(option) == 1 and option.isalpha() for option in known)
    return [*filter(None, "".join(words) if are_letters else words)]


def _listed(options: Iterable[Any]) -> str:
    return ", ".join(map(repr, options))
