"""What an assignment's tests import."""

from autograder.marking.comparing.comparisons import (
    any_of,
    any_order,
    as_good_as,
    close,
    parts,
    up_to_relabelling,
    up_to_sign,
)
from autograder.marking.comparing.containers import as_array
from autograder.testing.inputs import column, dealt
from autograder.testing.marks import mistake, question

__all__ = [
    "any_of",
    "any_order",
    "as_array",
    "as_good_as",
    "close",
    "column",
    "dealt",
    "mistake",
    "parts",
    "question",
    "up_to_relabelling",
    "up_to_sign",
]
