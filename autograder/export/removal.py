"""Takes the questions that `remove` names out of the handout."""

import ast
import re
from collections.abc import Collection

from autograder.source import syntax
from autograder.source.facts import Facts, facts_of

MARK = re.compile(
    r"^<!-- *(?P<kind>points|code|written):? *(?P<id>\w*) *-->$|^```python experiment\n(?P<code>.*?)\n```$",
    re.MULTILINE | re.DOTALL,
)
PROMPT_START = re.compile(r"^(?:#+ |\W*Written question)", re.MULTILINE)

_FENCE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(#+) ", re.MULTILINE)


def without_written(text: str, id: str) -> str:
    """Its prompt goes too: from "Written question", or else the paragraph above the mark."""
    marks = list(MARK.finditer(text))
    for before, mark in zip([None, *marks], marks, strict=False):
        if (mark["kind"], mark["id"]) == ("written", id):
            above = text[(floor := before.end() if before else 0) : mark.start()].rstrip()
            starts = [found.start() for found in PROMPT_START.finditer(_masked(above))]
            is_named = starts and not above[starts[-1] :].startswith("#")
            return text[: floor + (starts[-1] if is_named else max(above.rfind("\n\n"), 0))] + text[mark.end() :]
    return text


def without_code(text: str, id: str, leaving: Collection[str]) -> str | None:
    """The handout without this stub's section, or None if the rest cannot do without that.

    `leaving` are all the stubs that are to go.
    """
    mark = next((mark for mark in MARK.finditer(text) if (mark["kind"], mark["id"]) == ("code", id)), None)
    if not mark:
        return text  # it went with another's section
    headings = list(_HEADING.finditer(_masked(text)))
    own = next((heading for heading in reversed(headings) if heading.start() < mark.start()), None)
    if not own or own is headings[0]:
        return None
    end = next((h.start() for h in headings if h.start() > mark.start() and len(h[1]) <= len(own[1])), len(text))
    inside, rest = list(MARK.finditer(text, own.start(), end)), text[: own.start()] + text[end:]
    if any(other["kind"] and not (other["kind"] == "code" and other["id"] in leaving) for other in inside):
        return None
    defined = {other["id"] for other in inside}.union(*(facts.binds for m in inside for facts in _facts(m["code"])))
    for facts in (facts for other in MARK.finditer(rest) for facts in _facts(other["code"])):
        if facts.uses & defined - facts.binds:
            return None
        defined -= facts.binds
    return rest


def names_used_by(sources: Collection[str], names: Collection[str]) -> set[str]:
    """What these definitions use, directly or through the reference's helpers."""
    nodes = [node for source in sources for node in ast.parse(source).body]
    used, size = set(names), 0
    while len(used) > size:
        size = len(used)
        for node in (node for node in nodes if facts_of(node, ()).binds & used):
            used.update(facts_of(node, ()).uses)
    return used


def _facts(code: str | None) -> list[Facts]:
    return [facts_of(node, ()) for node in syntax.whole_statements(code or "")]


def _masked(text: str) -> str:
    """A comment in a fence is no heading."""
    return _FENCE.sub(lambda fence: " " * len(fence[0]), text)
