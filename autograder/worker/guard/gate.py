"""What guarded code calls. It holds to the library rule both the callee and whatever that callee will call."""

from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import numpy as np

from autograder.worker.guard import callees, dynamic
from autograder.worker.guard.library_rule import LibraryRule

# Their names can be read without running any of the student's code.
_NAMED = frozenset((FunctionType, BuiltinFunctionType, MethodType, type, type(np.apply_along_axis)))
_UNBOUND = _NAMED - {MethodType}
_WORTH_A_LOOK = callees.CALLER_NAMES | {"exec", "eval", "compile"}
# Nearly every call is of something from these modules, or of a method of these classes. The rule has nothing to say.
_EVERYDAY_MODULES = frozenset("__main__ submission builtins math _heapq _bisect numpy numpy.linalg".split())
_EVERYDAY_OWNERS = frozenset((np.ndarray, np.float64, np.random.Generator, list, dict, set, str, tuple))


class Relay:
    """Stands in for `callee`. The meter, which has stand-ins of its own, takes that back out."""

    def __init__(self, callee: Any, stand_in: Any) -> None:
        self.callee, self.stand_in = callee, stand_in

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.stand_in(*args, **keywords)


class Gate:
    def __init__(self, rule: LibraryRule) -> None:
        self._judge = rule.permit

    def permit(self, callee: Any) -> Any:
        """What to call in place of `callee`. Nearly always it is `callee` itself."""
        kind = type(callee)
        if kind is np.ufunc:
            return callee
        if kind is BuiltinFunctionType and type(callee.__self__) in _EVERYDAY_OWNERS:
            return callee
        if kind in _UNBOUND and callee.__module__ in _EVERYDAY_MODULES and callee.__name__ not in _WORTH_A_LOOK:
            return callee
        self._judge(callee)
        if kind in _NAMED:
            if getattr(callee, "__name__", "") not in _WORTH_A_LOOK:
                return callee
        elif kind not in callees.PASS_CALLS_ON and kind.__module__ != "joblib.parallel":
            return callee
        stand_in = self._stand_in(callee)
        return callee if stand_in is None or stand_in is callee else Relay(callee, stand_in)

    def _stand_in(self, callee: Any) -> Any:
        if dynamic.makes_code(callee):
            return dynamic.stand_in(callee, metered=False)
        module, name, _ = callees.identify(callee)
        if not callees.calls_its_argument(module, name):
            return callees.see_through(callee, self.permit)

        def lending(*args: Any, **keywords: Any) -> Any:
            args = callees.lend(module, args, keywords, self.permit)
            return callee(*args, **keywords)

        return lending
