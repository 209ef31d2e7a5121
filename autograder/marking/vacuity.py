"""Refuses a test that cannot fail, from what the reference did in it."""

from typing import Any

from autograder.marking.comparing.containers import handles_in
from autograder.marking.trial import Exchange, Trial, is_data
from autograder.model.errors import UserError
from autograder.protocol import wire
from autograder.protocol.codecs import Handle, WireError
from autograder.protocol.messages import Reply

HAND_IT_OVER = "pass the value to its constructor or to a method."


def require_substance(trials: list[Trial]) -> None:
    """None is an answer like any other from a function that answers something else in another test."""
    answering = {exchange.call.name for trial in trials for exchange in trial.history if is_data(exchange.got)}
    for trial in trials:
        if complaint := _complaint(trial, answering):
            raise UserError(f"{trial.case.id} {complaint}")


def _complaint(trial: Trial, answering: set[str]) -> str:
    if not trial.history:
        return "never calls the student's code, so a blank would pass; make it call."
    used = {(e.run, handle.key) for e in trial.history for handle in handles_in([e.call.on, e.call.fresh_arguments()])}
    for exchange in trial.history:
        assert exchange.reply
        name = exchange.call.name
        if exchange.call.mode == "get" and is_data(exchange.got) and _was_changed(exchange.got, exchange.reply):
            return f"changes its copy of `{name}`, which does not reach the student's object; {HAND_IT_OVER}"
        if not exchange.comparison:
            continue
        if exchange.reply.changed and not exchange.call.on and exchange.got is None and name not in answering:
            return f"compares nothing, since `{name}` changes its arguments and returns None; make it return them."
        if _is_opaque(exchange) and (exchange.run, exchange.got.key) not in used and not trial.compared_objects:
            return (
                f"compares nothing, since `{name}` returns a {exchange.got.type_name}, which is not data; "
                "call one of its methods or read an attribute, or return an array."
            )
    compares = any(exchange.comparison for exchange in trial.history)
    sees = any(is_data(e.got) or (not e.call.on and e.call.name in answering) for e in trial.history)
    if compares and not sees and not trial.compared_objects:
        return "compares nothing, since every call returns None or an object; add a call that returns data."
    return ""


def _was_changed(got: Any, reply: Reply) -> bool:
    try:
        return wire.encode(got) != wire.encode(wire.decode(reply.value))
    except WireError:
        return True


def _is_opaque(exchange: Exchange) -> bool:
    """An object that a call gave, other than a constructor's own or a method's `self`."""
    made, call = exchange.got, exchange.call
    if not isinstance(made, Handle):
        return False
    return made.key != call.on.key if call.on else made.type_name != call.name
