"""Refuses a test that cannot fail, from what the reference did in it."""

from collections.abc import Iterator

from autograder.marking.comparing.containers import handles_in
from autograder.marking.exchange import Exchange, is_data
from autograder.marking.reference_trial import ReferenceTrial
from autograder.protocol.handles import Handle


def complaints(trials: list[ReferenceTrial]) -> Iterator[tuple[ReferenceTrial, str]]:
    """None is an answer like any other from a function that answers something else in another test."""
    answering = {exchange.call.name for trial in trials for exchange in trial.history if is_data(exchange.got)}
    return ((trial, complaint) for trial in trials if (complaint := _complaint(trial, answering)))


def _complaint(trial: ReferenceTrial, answering: set[str]) -> str:
    if not any(exchange.call.is_global for exchange in trial.history) and not trial.asides:
        return "never calls the student's code, so a blank would pass; make it call."
    compared = [exchange for exchange in trial.history if exchange.comparison]
    if trial.looked or not compared:
        return ""
    used = {(e.run, handle.key) for e in trial.history for handle in handles_in([e.call.on, e.call.fresh_arguments()])}
    for exchange in compared:
        if _is_opaque(exchange) and (exchange.run, exchange.got.key) not in used:
            return (
                f"compares nothing, since `{exchange.call.name}` returns a {exchange.got.type_name}, "
                "which is not data; call one of its methods or read an attribute, or return an array."
            )
    sees = (is_data(e.outcome) or e.failure or (not e.call.on and e.call.name in answering) for e in trial.history)
    if not any(sees) and not trial.crossing.twins.by_key:
        return "compares nothing, since every call returns None or an object; add a call that returns data."
    return ""


def _is_opaque(exchange: Exchange) -> bool:
    """An object that a call gave, other than a constructor's own or a method's `self`."""
    made, call = exchange.got, exchange.call
    if not isinstance(made, Handle) or (call.mode == "get" and call.on):
        return False
    return made.key != call.on.key if call.on else made.type_name != call.name
