"""Whether an error may come from another version of a library than the one that the work was written for."""

import re

from autograder.files.text import sendable
from autograder.protocol.messages import Obstacle, OpenNotebook

_ERROR = re.compile(r"^ *(?:\w+\.)*(\w*(?:Error|Exception)(?::.{0,400}|$))", re.MULTILINE)
# No version of a library has a part in these.
_OWN = re.compile(
    r"(Name|UnboundLocal|Syntax|Indentation|Tab|NotImplemented|Assertion|ZeroDivision|Recursion)Error"
    r"|.*('NoneType'|'ellipsis'|'(list|dict|str|int|tuple|set)' object|(list|tuple|string) index)"
)
# These tell of a change even where the course pins nothing.
_LIBRARY = r"'(numpy|pandas|scipy|sklearn|matplotlib|seaborn|statsmodels|networkx|torch|collections|IPython)[\w.]*'"
_GONE = re.compile(
    rf"""module\ {_LIBRARY}\ has\ no\ attribute | cannot\ import\ name\ '\w+'\ from\ {_LIBRARY}
    | (was|been)\ removed | no\ longer\ (support|valid|allow|accept) | deprecated
    | '(DataFrame|Series|\w*Index)'\ object\ has\ no\ attribute
        \ '(append|applymap|as_matrix|get_values?|is_monotonic|iteritems|ix|lookup|mad|set_value)'
    | attribute\ '(get_feature_names|itemset|newbyteorder|ptp|tostring)'
    | keyword\ argument\ '(affinity|base_estimator|delim_whitespace|error_bad_lines|multi_class|normalize|normed
        |sparse|squared|squeeze)'
    | is\ not\ a\ valid\ package\ style""",
    re.VERBOSE,
)


def drift_behind(text: str, setup: OpenNotebook) -> Obstacle | None:
    """It goes by the text, since otter's tests pass errors on in no other form."""
    for error in _ERROR.findall(text):
        met = f"it met {sendable(error, 200)}"
        if setup.is_old_python and error.startswith("SyntaxError"):
            return Obstacle(f"{met}, on an older Python than the course's")
        if setup.drifted and not _OWN.match(error):
            return Obstacle(f"{met}, while the course asks for {setup.drifted[:500]}")
        if _GONE.search(error):
            return Obstacle(f"{met}, which an older version of that library may not raise")
    return None
