"""Passes a case without running its test, where the replies are as they were in a trial that passed.

A test is seeded, so what it does depends on the replies alone. While each is the same as before, or is right and is
never looked at, the next request is known, and so is the verdict. At the first other reply the test itself runs, and is
given the replies so far. Either way the worker gets the same requests, once each.
"""

import contextlib
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.marking.comparing import is_equivalence
from autograder.marking.evidence import Evidence
from autograder.marking.exchange import Exchange
from autograder.marking.loading import Loading
from autograder.marking.proxy import Failed, Proxy, Serve
from autograder.marking.statements import is_statement
from autograder.marking.trial import Trial
from autograder.model.results import Failure
from autograder.protocol import wire
from autograder.protocol.messages import Perform, Reply

MAX_PRECEDENTS = 4
"""Of each case. Right answers come in a few forms, such as a list or an array."""
_UNSEEDED = re.compile(rb"^\s*(?:import|from) .*\b(?:time|timeit|datetime|secrets|uuid)\b", re.MULTILINE)


def are_repeatable(folder: Path) -> bool:
    """Whether nothing suggests that the tests in `folder` read a clock, or draw what no seed decides."""
    return not any(_UNSEEDED.search(path.read_bytes()) for path in folder.glob("*.py"))


class Transcriber(Proxy):
    """Notes the requests of one test with their replies, and can make some of them ahead of it."""

    def __init__(self, loading: Loading, hidden: bool) -> None:
        super().__init__(loading, hidden)
        self.turns: list[tuple[Perform, Reply]] | None = []
        """None once a request has failed, or the replies are too large to keep."""
        self._ahead: deque[tuple[Perform, Reply | Failed]] = deque()
        self._has_strayed = False

    @property
    def is_astray(self) -> bool:
        """Whether the test, now over, did not make the requests that were made for it."""
        return self._has_strayed or bool(self._ahead)

    def perform_ahead(self, request: Perform, serve: Serve) -> Reply | Failed:
        outcome: Reply | Failed
        try:
            outcome = super().perform(request, serve)
        except Failed as failed:
            outcome = failed
        self._ahead.append((request, outcome))
        return outcome

    def perform(self, request: Perform, serve: Serve) -> Reply:
        try:
            reply = self._made_ahead(request) if self.is_astray else super().perform(request, serve)
        except Failed:
            self.turns = None
            raise
        if self.turns is None or self.is_too_large:
            self.turns = None
        else:
            self.turns.append((request, reply))
        return reply

    def _made_ahead(self, request: Perform) -> Reply:
        self._has_strayed = self._has_strayed or self._ahead[0][0] != request
        outcome = Failed(Failure("skipped", "")) if self._has_strayed else self._ahead.popleft()[1]
        if isinstance(outcome, Failed):
            raise outcome
        return outcome


class Precedent(NamedTuple):
    turns: list[tuple[Perform, Reply]]
    exchanges: list[Exchange]
    evidence: Evidence

    @classmethod
    def of(cls, trial: Trial, proxy: Transcriber, evidence: Evidence) -> "Precedent | None":
        """Of a trial that passed beyond doubt, in which nothing but data and the student's own objects crossed."""
        has_lent = trial.crossing.kept or trial.crossing.twins.by_key
        if not proxy.turns or evidence.failure or evidence.review or has_lent or trial.run:
            return None
        return cls(proxy.turns, trial.exchanges, evidence)

    def position_of(self, turn: int) -> int | None:
        """Among the exchanges. A call that was made aside has none."""
        call = self.turns[turn][0].call
        return next((position for position, exchange in enumerate(self.exchanges) if exchange.call is call), None)


def follow(known: list[Precedent], trial: Trial, proxy: Transcriber) -> Evidence | None:
    """Makes the requests for as long as the test would. Gives nothing if it takes the test itself to go on."""
    unused: dict[int, Exchange] = {}
    turn = 0
    while turn < len(known[0].turns):
        request = known[0].turns[turn][0]
        known = [one for one in known if turn < len(one.turns) and one.turns[turn][0] == request]
        reply = proxy.perform_ahead(request, trial.crossing.serve)
        if isinstance(reply, Failed) or proxy.is_too_large:
            return None
        if alike := [one for one in known if _is_same(reply, one.turns[turn][1])]:
            known = alike
        elif (position := known[0].position_of(turn)) is None:
            return None
        elif right := _if_right(trial, position, known[0].exchanges[position], request, reply):
            unused[position] = right
        else:
            return None
        turn += 1
    trial.exchanges = [unused.get(position, exchange) for position, exchange in enumerate(known[0].exchanges)]
    return replace(known[0].evidence, case=trial.case)


def _is_same(reply: Reply, before: Reply) -> bool:
    """As far as a test can tell."""
    return (reply.value, reply.after, reply.twins) == (before.value, before.after, before.twins)


def _if_right(trial: Trial, position: int, before: Exchange, request: Perform, reply: Reply) -> Exchange | None:
    """The exchange with this reply, if that is right and the test throws it away."""
    # An author's own comparison may read variables that the test has changed since.
    is_compared = before.comparison and is_equivalence(before.comparison) and not before.miss
    if not is_compared or request.watched or not (before.site and is_statement(before.site, before.call.name)):
        return None
    with contextlib.suppress(Exception):  # the test will meet it too, and word it
        if not reply.twins and not wire.holds(reply.value, "handle", "linked"):
            got = wire.decode(reply.value, most_items=request.most_items)
            exchange = Exchange(before.call, before.parameters, before.comparison, before.run, before.edits, got)
            trial.take(exchange, trial.answers[position], {})
            return None if trial.review else exchange
    return None
