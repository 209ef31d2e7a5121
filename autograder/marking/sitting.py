"""Marks one submission: every question, and then, for those that failed, follow-through and the tutor."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pytest
from msgspec.structs import replace

from autograder.files import packages
from autograder.marking import session
from autograder.marking.authors_code import Solution
from autograder.marking.comparing.containers import form_of, handles_in
from autograder.marking.evidence import Evidence
from autograder.marking.follow_through import called_by, is_worth_repeating, own_names, replaceable, verdict_of
from autograder.marking.loading import Loading
from autograder.marking.precedent import MAX_PRECEDENTS, Precedent, Transcriber, follow
from autograder.marking.proxy import Proxy
from autograder.marking.recording import Case, Question, Recording
from autograder.marking.reins import Overtime, reined
from autograder.marking.scoring import Upstream, doubts, is_due, score
from autograder.marking.sweep import Passes, sweep
from autograder.marking.symptoms import Symptoms
from autograder.marking.trial import Trial
from autograder.marking.tutor.tutor import Tutor
from autograder.marking.understudy import Understudy
from autograder.model.assignment import Settings
from autograder.model.results import QuestionResult, listed
from autograder.protocol.messages import Studied

_MAX_TRACES = 3
_MAX_SUSPECTS = 4


@dataclass
class _Attempt:
    result: QuestionResult
    evidence: list[Evidence]
    trials: list[Trial]
    """Kept only if one failed."""
    obstacles: list[str]
    tampering: str
    upstream: Upstream = field(default_factory=Upstream)
    doubt: str = ""


class _SecondRun(NamedTuple):
    result: QuestionResult
    evidence: list[Evidence]
    given: list[str]
    has_balked: bool


@dataclass
class Sitting:
    loading: Loading
    recording: Recording
    settings: Settings
    tests: dict[str, pytest.Function]
    questions: list[Question]
    """All that could be marked."""
    solution: Solution | None
    """Without it, nothing is followed through."""
    symptoms: Symptoms | None
    precedents: dict[str, list[Precedent] | None]
    """Shared with the sittings before and after."""
    _attempts: dict[str, _Attempt] = field(default_factory=dict)
    _swept: Passes = field(default_factory=dict)

    def mark(self, wanted: list[Question], explains: bool) -> tuple[list[QuestionResult], list[str]]:
        """Also gives the reasons for review."""
        alike = [question for question in wanted if not (question.metered or self._also_allowed(question))]
        if alike:
            self._start(alike[0])
            self._swept = sweep(self.loading, alike, self._first_run)
        for question in wanted:
            self._attempt(question)
        failed = [question for question in wanted if not self._attempts[question.id].result.passed]
        if explains and not self.loading.submission.unreadable:
            for question in sorted(failed, key=self._depth):
                self._look_again(question)
        attempts = [self._attempts[question.id] for question in wanted]
        review = [
            d for a in attempts for d in doubts(a.result, a.upstream.carried or a.evidence, a.obstacles, a.tampering)
        ]
        return [attempt.result for attempt in attempts], review + [attempt.doubt for attempt in attempts]

    @cached_property
    def _studied(self) -> Studied:
        return self.loading.study([*self.recording.names, *self.recording.removed])

    def _needed(self, question: Question) -> QuestionResult | None:
        return self._attempts[question.needs].result if question.needs else None

    def _also_allowed(self, question: Question) -> list[str]:
        return [*self.settings.allow_in.get(question.id, []), *self.settings.allow_in.get(question.needs, [])]

    def _start(self, question: Question) -> None:
        settings, allowed = self.settings, self._also_allowed(question)
        self.loading.start_question(
            [*settings.allow, *packages.import_names(settings.requires), *allowed], question.metered
        )

    def _run(self, case: Case, proxy: Proxy, understudy: Understudy | None = None) -> tuple[Trial, Evidence]:
        trial = Trial(case, proxy, self.recording.supplies, understudy)
        error = session.run(self.tests[case.id], trial)
        if error and self.symptoms:
            self.symptoms.record(next(q.id for q in self.questions if any(c.id == case.id for c in q.cases)))
        evidence = trial.evidence(error)
        if proxy.is_too_large:
            trial = Trial(case, proxy, self.recording.supplies)
        return trial, evidence

    def _first_run(self, case: Case, loading: Loading) -> tuple[Trial, Evidence]:
        """By the case's precedents, as far as they go."""
        known = self.precedents.get(case.id, [])
        if case.metered or known is None:
            return self._run(case, Proxy(loading, case.hidden))
        proxy = Transcriber(loading, case.hidden)
        if known:
            trial = Trial(case, proxy, self.recording.supplies)
            if evidence := follow(known, trial, proxy):
                return trial, evidence
        trial, evidence = self._run(case, proxy)
        if proxy.is_astray:
            self.precedents[case.id] = None
            return self._first_run(case, loading)
        if precedent := Precedent.of(trial, proxy, evidence):
            self.precedents[case.id] = [precedent, *known][:MAX_PRECEDENTS]
        return trial, evidence

    def _attempt(self, question: Question) -> _Attempt:
        self._start(question)
        needed, loading, trials, evidence = self._needed(question), self.loading, [], list[Evidence]()
        is_swept = all(case.id in self._swept for case in question.cases)
        # A swept case runs again only if a hidden one failed. That must not show, so its pass stands.
        loading.saw_hidden = any(case.id in self._swept for case in question.cases)
        for case in question.cases:
            if is_due(question, case, evidence, needed):
                alone = self._swept[case.id] if is_swept else self._first_run(case, loading)
                trial, found = self._swept.get(case.id, alone)
                trials.append(trial)
                evidence.append(found)
        result = score(question, evidence, needed)
        attempt = _Attempt(result, evidence, [] if result.passed else trials, loading.obstacles, loading.tampering)
        self._attempts[question.id] = attempt
        return attempt

    def _depth(self, question: Question) -> int:
        """Puts a question after those whose functions it calls, and no earlier than the one that it needs."""
        needed = (self._depth(other) for other in self.questions if other.id == question.needs)
        return max([len(called_by(question, self.recording, self._studied.calls)), *needed])

    def _look_again(self, question: Question) -> None:
        attempt, needed = self._attempts[question.id], self._needed(question)
        has_run = {found.case.id for found in attempt.evidence}
        if any(c.id not in has_run and is_due(question, c, attempt.evidence, needed) for c in question.cases):
            attempt = self._attempt(question)  # what it needs has gained points
        if any(found.failure for found in attempt.evidence):
            failing, in_public, suspects = self._failing(question, attempt)
            self._start(question)
            if question.metered and needed:  # a wrong answer here is the function's own fault again
                failing += [needed.id] * (not needed.passed)
                in_public += [needed.id] * (not needed.public_part().passed)
            attempt.upstream = Upstream(failing, in_public)
            if not question.metered:
                # An answer so odd that the tutor trips on it goes without advice, and keeps its result.
                with contextlib.suppress(ArithmeticError, LookupError, TypeError, ValueError, MemoryError):
                    attempt.evidence = self._tutored(question, attempt)
            if self.solution and suspects:
                self._follow_through(question, attempt, self.solution, suspects)
        attempt.result = score(question, attempt.evidence, needed, attempt.upstream)

    def _failing(self, question: Question, attempt: _Attempt) -> tuple[list[str], list[str], list[str]]:
        """The functions that it calls which are wrong, which public tests show to be, and which may be to blame."""
        failing, in_public, suspects = [], [], []
        calls, marked = self._studied.calls, own_names(question, self.recording)
        kinds = {found.failure.kind for found in attempt.evidence if found.failure}
        is_slow = bool(kinds & {"cost", "limit"})
        is_stub = kinds == {"unwritten"} and not any(map(calls.get, marked))
        for name in called_by(question, self.recording, calls):
            about = [other for other in self.questions if own_names(other, self.recording) == [name]]
            # `check` may have been asked for one question alone.
            own = [(self._attempts.get(q.id) or self._attempt(q)).result for q in about if not (q.needs or q.metered)]
            further = [
                self._attempts[q.id].result for q in about if q.id in self._attempts and (is_slow or not q.metered)
            ]
            is_first = not is_stub and not any(mine in calls.get(name, ()) for mine in marked)  # none is, in a circle
            if is_first and not all(result.passed for result in own):
                failing.append(name)
            if is_first and not all(result.public_part().passed for result in own):
                in_public.append(name)
            if not all(result.passed for result in further) or name in self.recording.removed:
                suspects.append(name)
        return failing, in_public, suspects

    def _tutored(self, question: Question, attempt: _Attempt) -> list[Evidence]:
        tutor, studied = Tutor(self.loading, attempt.trials, attempt.evidence), self._studied
        flaws = [flaw for name in own_names(question, self.recording) for flaw in studied.flaws.get(name, [])]
        tutor.read([flaw for flaw in flaws if (flaw.kind, flaw.function, flaw.name) not in self.recording.harmless])
        if attempt.upstream.in_public and not self.solution:
            return tutor.findings()  # its values would show another function's mistake
        shown = {alike[0].id for alike in attempt.result.failures()[:_MAX_TRACES]}
        for case in question.cases:
            if case.id in shown and not case.hidden:
                tutor.trace(case, studied.loops, lambda case, proxy: self._run(case, proxy)[1])
        tutor.echo(self._is_valid)
        tutor.diagnose()
        return tutor.findings()

    def _is_valid(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> bool:
        if not self.solution:
            return True
        function, limits = vars(self.solution.module)[name], self.settings.limits
        with contextlib.suppress(Exception, Overtime), reined(limits.memory_mb) as allow, np.errstate(all="raise"):
            allow(limits.seconds)
            self.solution.run(lambda: function(*args, **kwargs))
            return True
        return False

    def _follow_through(self, question: Question, attempt: _Attempt, solution: Solution, suspects: list[str]) -> None:
        def run(wrong: list[str]) -> _SecondRun:
            return self._second_run(question, attempt, solution, wrong)

        runs = [run(suspects)]
        # A function that passes may have made up for another's fault, and would then break on the right one.
        if not runs[0].result.passed and 1 < len(runs[0].given) <= _MAX_SUSPECTS:
            runs += [run([name for name in suspects if name != spared]) for spared in runs[0].given]
        best = max(runs, key=lambda second: second.result.score)
        if not best.given:  # the code never got to them
            attempt.upstream = Upstream([], attempt.upstream.in_public)
        elif best.result.score >= attempt.result.score:
            attempt.upstream = replace(attempt.upstream, given=best.given, carried=best.evidence)
        fed = {name for own in own_names(question, self.recording) for name in self._studied.feeders.get(own, [])}
        if (runs[0].has_balked or fed & {*runs[0].given}) and not best.result.passed:
            attempt.doubt = (
                f"{question.id} lost points, and uses {listed(suspects)} in a way that the reference cannot."
            )

    def _second_run(self, question: Question, attempt: _Attempt, solution: Solution, wrong: list[str]) -> _SecondRun:
        own, calls, needed = own_names(question, self.recording), self._studied.calls, self._needed(question)
        names = replaceable(
            wrong, own, self.recording, lambda name: {*calls.get(name, ()), *solution.graph.reach(name)}
        )
        if not (names := [name for name in names if callable(vars(solution.module).get(name))]):
            return _SecondRun(attempt.result, [], [], False)
        cases = (case for other in self.questions for case in other.cases if not case.metered)
        understudy = Understudy(solution, names, [answer for case in cases for answer in case.answers], self._forms())
        first, carried = {found.case.id: found for found in attempt.evidence}, list[Evidence]()
        with contextlib.closing(self.loading.aside(names)) as loading:
            for case in question.cases:
                before = first.get(case.id)
                if (before and not before.failure) or not is_worth_repeating(case, own):
                    carried += filter(None, [before])
                elif is_due(question, case, carried, needed):
                    _, second = self._run(case, Proxy(loading, hidden=True), understudy)
                    carried.append(verdict_of(second, before))
        attempt.tampering = attempt.tampering or loading.tampering
        given = [name for name in names if name in understudy.used]
        # As when it is a base class.
        stops_loading = any(_is_unloaded(found) and not _is_unloaded(first.get(found.case.id)) for found in carried)
        carried = [found if found is first.get(found.case.id) else replace(found, given=given) for found in carried]
        return _SecondRun(score(question, carried, needed), carried, given, understudy.has_balked or stops_loading)

    def _forms(self) -> dict[str, Any]:
        """The containers in which the student's failing functions answer, since their callers count on those."""
        exchanges = (e for attempt in self._attempts.values() for trial in attempt.trials for e in trial.exchanges)
        answers = (e for e in exchanges if e.got is not None and e.call.mode == "call")
        first = {e.call.name: e.got for e in reversed([*answers])}
        return {name: form_of(got) for name, got in first.items() if not handles_in(got)}


def _is_unloaded(found: Evidence | None) -> bool:
    return bool(found and found.failure and found.failure.kind == "load")
