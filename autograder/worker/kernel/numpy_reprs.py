"""NumPy 2 prints `np.float64(1.5)` where NumPy 1 printed `1.5`, which alone must not fail a doctest."""

import doctest
import re
from collections.abc import Iterator
from contextlib import contextmanager

_SCALAR = re.compile(
    r"""\bnp\.(?:
        (?P<truth>True|False)_
        | (?:u?int|float)\d+\((?P<number>[^()]*)\)
        | complex\d+(?P<complex>\([^()]*[\d.][+-][^()]*\))
        | complex\d+\((?P<imaginary>[^()]*)\)
        | longdouble\('(?P<long>[^']*)'\)
        | (?:str|bytes)_\((?P<text>b?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))\)
    )""",
    re.VERBOSE,
)


def as_numpy_1(text: str) -> str:
    text = _SCALAR.sub(lambda scalar: scalar[scalar.lastgroup or 0], text)
    return re.sub(r"\bnp\.(?=(datetime|timedelta)64\()", "numpy.", text)


@contextmanager
def forgiving() -> Iterator[list[str]]:
    """Yields the outputs that doctest accepted only because of this."""
    strict, forgiven = doctest.OutputChecker.check_output, []

    def check_output(checker: doctest.OutputChecker, want: str, got: str, optionflags: int) -> bool:
        if strict(checker, want, got, optionflags):
            return True
        matches = strict(checker, as_numpy_1(want), as_numpy_1(got), optionflags)
        if matches:
            forgiven.append(got)
        return matches

    doctest.OutputChecker.check_output = check_output  # type: ignore[method-assign,assignment]
    try:
        yield forgiven
    finally:
        doctest.OutputChecker.check_output = strict  # type: ignore[method-assign]
