"""Marks the reference's mutants, to find what the tests do not look at."""

import ast
import json
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.authoring.bench import Bench, Finding, Report, cause
from autograder.authoring.mutants import Mutant, mutants
from autograder.files.course import read_toml
from autograder.marking.recording import Question
from autograder.sandbox.host import Sandbox
from autograder.source.dependencies import Dependencies
from autograder.source.facts import facts_of

EQUIVALENTS = "equivalent.toml"
# A mutant is taken to be endless when one test takes this many times as long as the reference's whole question.
_PATIENCE = 10
_LEAST_SECONDS = 0.25

Fate = Literal["failed", "stopped", "survived"]


class Equivalent(Struct, frozen=True, forbid_unknown_fields=True):
    function: str
    was: str
    now: str
    reason: Annotated[str, Meta(pattern=r"\S")]


class Equivalents(Struct, forbid_unknown_fields=True):
    mutant: list[Equivalent] = []


def mutate(bench: Bench) -> Report:
    path = bench.master.reference / EQUIVALENTS
    explained = {_key(entry) for entry in read_toml(path, Equivalents).mutant} if path.exists() else set()
    recording, sources = bench.marker.recording, bench.master.sources
    slices = _slices(sources, recording.names, recording.drawn)
    with bench.sandbox() as sandbox:
        hurdles = [(q, bench.names_in(q), _alone(bench, q, sandbox)) for q in bench.questions]

    def fate(mutant: Mutant, sandbox: Sandbox) -> Fate:
        affected = {name for name, statements in slices.items() if (mutant.file, mutant.statement) in statements}
        own = mutant.function.partition(".")[0]
        # The cheapest questions first, and of those the likeliest to fail.
        for question, names, alone in sorted(hurdles, key=lambda h: (h[0].metered, h[0].id != own)):
            if names & affected:
                result = alone.mark(sandbox, bench.submission({mutant.file: mutant.source}), [question.id])
                for case in filter(None, map(cause, result.questions)):
                    return "stopped" if case.failure and case.failure.kind == "limit" else "failed"
        return "survived"

    planted = [mutant for file, source in sources.items() for mutant in mutants(source, slices, file)]
    if recording.removed:  # the code of a removed question is not tested, on purpose
        used = set().union(*slices.values())
        planted = [mutant for mutant in planted if (mutant.file, mutant.statement) in used]
        explained &= set(map(_key, planted))
    fates = bench.run([partial(fate, mutant) for mutant in planted])
    survivors = [mutant for mutant, end in zip(planted, fates, strict=True) if end == "survived"]
    unexplained = [mutant for mutant in survivors if _key(mutant) not in explained]
    report = Report([_summary(Counter(fates), len(unexplained))])
    report.summary += [f"equivalent: {m.file}, line {m.line}: {m.now}" for m in survivors if _key(m) in explained]
    report.findings += map(_survivor, unexplained)
    for function, _, now in sorted(explained - set(map(_key, survivors))):
        text = f"No surviving mutant of {function or 'the module'} reads `{now}`; remove it from {path}."
        report.findings.append(Finding("stale equivalent", text))
    return report


def _slices(sources: dict[str, str], names: list[str], drawn: list[str]) -> dict[str, set[tuple[str, int]]]:
    """The top-level statements that each name may depend on, by file and position."""
    statements = [(file, n, node) for file, source in sources.items() for n, node in enumerate(ast.parse(source).body)]
    facts = [facts_of(node, ()) for _, _, node in statements]
    modules = {file.removesuffix(".py") for file in sources}
    for fact in facts:  # `layers.relu` uses `relu`
        fact.uses |= {chain.split(".")[1] for chain in fact.chains if "." in chain and chain.split(".")[0] in modules}
    dependencies = Dependencies(facts)
    needed = {name: range(len(facts)) if name in drawn else dependencies.needed_for([name]) for name in names}
    return {name: {statements[index][:2] for index in indices} for name, indices in needed.items()}


def _alone(bench: Bench, question: Question, sandbox: Sandbox) -> Bench:
    """Marks only this question, and soon gives up on an endless loop."""
    alone = bench.with_cases([case.id for case in question.cases])
    if question.metered:
        return alone
    start = time.monotonic()
    alone.mark(sandbox, bench.submission(), [question.id])
    seconds = min(alone.marker.settings.limits.seconds, max(_LEAST_SECONDS, _PATIENCE * (time.monotonic() - start)))
    return replace(alone, marker=alone.marker.limited(seconds=seconds))


def _key(mutant: Mutant | Equivalent) -> tuple[str, str, str]:
    return mutant.function, mutant.was, mutant.now


def _summary(fates: Counter[Fate], unexplained: int) -> str:
    total, survived = fates.total(), fates["survived"]
    share = f"{(total - survived) / total:.1%}" if total else "none to plant"
    return (
        f"mutants caught: {total - survived} of {total} ({share}), {fates['stopped']} of them by a limit; "
        f"survivors: {survived - unexplained} equivalent, {unexplained} unexplained"
    )


def _survivor(mutant: Mutant) -> Finding:
    """Worded so that it can be pasted into the file of equivalents."""
    fields = zip(Equivalent.__struct_fields__, (*_key(mutant), ""), strict=True)
    entry = "\n".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in fields)
    text = f"{mutant.file}, line {mutant.line}. Add a test that it fails, or explain it in {EQUIVALENTS}:"
    return Finding("mutant survived", f"{text}\n[[mutant]]\n{entry}")
