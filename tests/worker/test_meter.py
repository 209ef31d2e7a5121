"""Metered code computes what plain code does, and is charged what it must at least have cost."""

import ast
import math
import random
import re
import traceback
import warnings

import pytest

from autograder.protocol.messages import Order
from autograder.worker.guard.gate import Gate
from autograder.worker.guard.library_rule import PERMIT, LibraryRule, guard_calls
from autograder.worker.loader import compile_statement
from autograder.worker.meter.hooks import Hooks

FILE = "work.py"
IMPORTS = """
import bisect, collections, copy, functools, heapq, itertools, math, operator, statistics
import numpy as np, pandas as pd, scipy.linalg, scipy.sparse, scipy.spatial.distance, scipy.special, scipy.stats
"""


def run(source, metered, namespace=None):
    """The variables, the tally, and the error with its line."""
    rule = LibraryRule([])
    hooks = Hooks(rule, {FILE}, {"work"})
    rule.enforced = True
    namespace = {"__name__": "work", **(namespace or {}), PERMIT: Gate(rule).permit, **hooks.by_name()}
    exec(IMPORTS, namespace)
    hooks.tally.begin(Order("work", "all", math.inf, {}))
    errors = []
    with hooks.tally.counting("all"), warnings.catch_warnings(action="ignore"):
        for statement in ast.parse(source).body:
            try:
                guard_calls(statement)
                exec(compile_statement(statement, FILE, metered), namespace)
            except Exception as error:
                lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
                errors.append((type(error), str(error), lines))
    return namespace, hooks.tally, errors


START = """
log = []
def note(value):
    "Logs the order of evaluation."
    log.append(repr(value))
    return value
class Spy(list):
    def __len__(self): return note(3)
    def __eq__(self, other): return note(False)
    def __getitem__(self, key): return note(key)
    def __setitem__(self, key, value): note((key, value))
    def __iadd__(self, other): return note(self)
    def __contains__(self, item): return note(1)
    def append(self, item): super().append(note(item))
class Box:
    __slots__ = ("held",)
    def __init__(self): self.held = np.arange(3)
    def __repr__(self): return f"Box({self.held!r})"
    def __getattr__(self, name): raise AttributeError(note(name))
a, b, c = [3, 1, 2], np.array([2, 0, 1]), np.arange(9.0).reshape(3, 3)
d, e, f = {1: 2, 0: 1}, collections.deque([1, 2, 3]), pd.Series([1.0, 0.0, 2.0])
g, h, i, j, box = Spy([1]), iter([2, 1, 0, 1]), 1, (1, 2), Box()
"""
VARIABLES = "abcdefghij"
EXPRESSIONS = """
(_ + _); (_ * _); (_ - _); (_ @ _); (_ & _); (-_); (not _); (_ < _); (_ == _); (_ < _ <= _); (_ in _); (_ not in _);
(_ is None); (_ and _); (_ if _ else _); _[_]; _[_:]; _[:_, _]; _[::-1]; [*_, _]; {**_}; (_, _); note(_); (i := _);
[_ for i in _ if _]; {i: _ for i in _}; (lambda i, j=_: _)(_); f"{_!r:>3}"; sorted(_); sorted(_, key=abs); sum(_);
sum(_ for i in _); min(_, _); max(_, default=_); max(_, key=note); any(_); list(zip(*_)); list(map(np.sum, _));
dict.fromkeys(_, _); dict(x=_); tuple(_); _.count(_); _.index(_); _.pop(); _.pop(_); _.insert(_, _); _.append(_);
_.extend(_); _.sort(); _.sum(); _.copy(); next(_); np.sort(_, axis=_); np.dot(_, _); np.asarray(_); np.linalg.inv(_);
np.where(_, _, _); heapq.heappush(_, _); heapq.nsmallest(2, _); bisect.insort(_, _); statistics.harmonic_mean(_);
functools.reduce(operator.add, _, _); functools.partial(sorted, reverse=True)(_); collections.Counter(_); box.held;
_.map(np.sqrt); _.agg(sum); f.to_frame("x").query("x > @i"); eval("(i)"); copy.copy(_); list.sort(_); note.__doc__;
operator.getitem(_, _); operator.contains(_, _); operator.setitem(_, _, _); operator.delitem(_, _); operator.iadd(_, _);
operator.call(sorted, _); operator.methodcaller("count", _)(_); operator.itemgetter(_)(_); eval("a[i] + len(j)");
f.expanding().apply(np.sum); f.apply(math.sqrt); f.groupby(f > 0).agg(sorted); np.argpartition(_, _)
"""
STATEMENTS = """
$ = _; $ = _; $ += _; $ *= _; $[_] = _; $[_] += _; $[_:] = _; del $[_]; del $[:_]; $, *$ = _; $[_], $[_] = _, _;
box.held += _; note(box).held -= _; note(_); $: list[int] = _; b[b] = 7;
for $ in list(_):|    $ = _|    if _: break|else:|    note(_);
for $ in range(0, 20, 256):|    note(_)|    if _: break;
while note(_):|    $ = _|    break;
match _:|    case -1 | 1 + 2j: note(0)|    case [x, *_rest] if _: note(x);
def local(x: 1 + 1 = _) -> a[0]:|    "Text."|    y = yield x|    yield from _|note([local.__doc__, *local()]);
note(local.__annotations__)
"""


def choices(text):
    return [choice.strip() for choice in text.split(";")]


def program(rng):
    def expression(depth):
        if depth == 0 or rng.random() < 0.45:
            return rng.choice([*VARIABLES, *VARIABLES, "(0)", "(1)", "(-1)"])
        return fill(rng.choice(choices(EXPRESSIONS)), depth - 1)

    def fill(template, depth):
        return re.sub(
            r"\b_\b|\$", lambda hole: rng.choice(VARIABLES) if hole[0] == "$" else expression(depth), template
        )

    lines = []
    while len(lines) < 12:
        line = fill(re.sub(r"(?<! )\|", "\n", rng.choice(choices(STATEMENTS))), 2)
        try:
            compile(line, FILE, "exec")
        except SyntaxError:
            continue
        if not re.search(r"\.extend\(.*(h|local)", line):  # which can extend a list with itself for ever
            lines.append(line)
    return START + "\n".join(lines)


def outcome(source, metered):
    namespace, _, errors = run(source, metered)
    state = [namespace["log"], errors, list(namespace.get("h")) if hasattr(namespace["h"], "__next__") else None]
    return re.sub(r"0x\w+", "", repr([*state, *(namespace[name] for name in (*VARIABLES, "box"))]))


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(10))
def test_metering_changes_no_value_order_or_error(seed):
    rng = random.Random(seed)
    for _ in range(15):
        source = program(rng)
        assert outcome(source, metered=True) == outcome(source, metered=False), source.removeprefix(START)


def work(code, n):
    given = f"""
n = {n}
items, v, X = list(range(n)), np.arange(n) * 1.0, np.cos(np.arange(3 * n) ** 2).reshape(n, 3)
queue, table, series, mask = collections.deque(items), dict.fromkeys(items, 0), pd.Series(v), v > 2
frame, sparse, square = pd.DataFrame(X), scipy.sparse.csr_matrix(X), np.eye(n)
"""
    _, tally, errors = run(code, True, run(given, False)[0])
    assert not errors
    assert not tally.unmodelled
    return max(tally.work.values(), default=0)


COSTS = {
    0: """
        items[5]; items.append(1); items.pop(); items.insert(n, 1); items.insert(-1, 1); del items[-1]; 0 in items;
        items.index(1); items[:2]; items[:2] = 1, 2; items += [1]; del items[n - 2:]; bisect.insort(items, n);
        n in table; n in table.keys(); queue.insert(0, 1); queue.popleft(); len(items); zip(items, items); min(n, 2);
        v[1:]; X.T; X[:, 0]; X[[0, 1]]; X.reshape(-1); X.ravel(); np.asarray(X); v.take([1]); np.diag(square);
        np.searchsorted(v, 3); v[3] += 1; X[0] = 1; np.einsum("ij->ji", X); np.broadcast_to(v, (n, n)); np.shape(X);
        series.iloc[3]; series.head(); series.to_numpy(); frame[0]; frame.iloc[2:]; np.asarray(series); print(end="");
        heapq.heappush(items, 1); np.random.choice(v); any(x for x in items); next(iter(table)); sparse.T;
        operator.getitem(v, slice(1, n)); operator.contains(table, n); operator.itemgetter(0)([items]);
        operator.iadd(items, [1]); operator.setitem(v, 0, 1); eval("items[5]"); operator.methodcaller("pop")(items)
    """,
    1: """
        items[1:]; items + [1]; [*items]; [0] * n; -1 in items; items.pop(0); items.insert(0, 1); del items[0];
        items[:1] = []; items.remove(3); items.count(1); items.index(n - 1); bisect.insort(items, -1); set(items);
        first, *rest = items; {**table}; table.copy(); queue.insert(n // 2, 1); max(table, key=table.get);
        sum(map(float, items)); list(zip(items, items)); heapq.heapify(items); heapq.nsmallest(2, items); sorted(v);
        collections.Counter(items); copy.deepcopy(items); statistics.mean(items); list.copy(items); v + 1; -v; v *= 2;
        v < 1; v[mask]; v[mask] = 0; v[1:] = 0; 1 in v; v @ v; X.T @ X; X.T.ravel(); np.asarray(items); v.tolist();
        np.sum(items); np.exp(v); np.add.reduce(v); np.delete(v, 0); np.r_[v, 1]; v.argpartition(2); np.sort(X);
        np.linalg.lstsq(X, v); np.linalg.svd(X, False); np.linalg.norm(X, 2); np.einsum("ij,ij->i", X, X);
        np.searchsorted(items, 3); series.idxmin(); series.drop(0); series[mask]; frame.groupby(0).sum(); series * 2;
        sparse @ X[0]; scipy.linalg.qr(X, mode="economic"); scipy.special.logsumexp(v); scipy.stats.norm.pdf(v);
        operator.contains(items, -1); operator.getitem(v, mask); operator.itemgetter(mask)(v); operator.imul(v, 2);
        operator.delitem(items, 0); operator.setitem(v, mask, 0); operator.methodcaller("count", 1)(items);
        np.partition(v, range(4)); v.argpartition([0, n // 2, -1]); np.partition(v, range(n - 8, n));
        np.partition(v, [0] * n); np.partition(X, [0, 1, 2], axis=1); np.partition(v, range(0, n, 8));
        series.rolling(3).apply(np.sum); series.expanding().apply(len); series.expanding().sum(); eval("v + 1")
    """,
    2: """
        [x for x in items for y in items]; list(map(items.count, items)); sorted(items, key=items.index);
        list(itertools.combinations(items, 2)); sum([[x] for x in items], []); sum(square); np.diag(v); X @ X.T;
        v[:, None] - v; np.subtract.outer(v, v); square @ v; np.linalg.svd(X); np.einsum("i,j->", v, v); np.eye(n);
        scipy.spatial.distance.pdist(X); np.convolve(v, v); series.map(items.count); np.cov(X);
        list(map(functools.partial(np.dot, v), square)); functools.reduce(operator.add, [[x] for x in items]);
        operator.call(np.outer, v, v); np.outer.__call__(v, v); operator.methodcaller("dot", v)(square);
        np.partition(v, range(n // 4)); v.argpartition(kth=np.arange(n)); np.partition(a=v, kth=range(0, n, 2));
        np.argpartition(X, range(n), 0); series.expanding().apply(np.sum); series.rolling(n // 2).apply(max, raw=True);
        series.expanding().apply(func=np.median); series.apply(v.__contains__); series.pipe(np.diag);
        exec("for x in items: x in items"); eval(compile("np.outer(v, v)", "f", "eval"));
        np.frompyfunc(v.__contains__, 1, 1)(v)
    """,
    3: "square @ square; np.linalg.inv(square); scipy.linalg.eigh(square); np.tensordot(square, square, 1)",
}


@pytest.mark.parametrize(("code", "power"), [(code, power) for power, text in COSTS.items() for code in choices(text)])
def test_work_grows_as_the_operation_does(code, power):
    small, large = (max(work(code, n), 8) for n in (32, 128))
    assert round(math.log(large / small, 4)) == power


def test_a_sort_costs_its_comparisons_even_when_the_items_are_in_order():
    assert work("sorted(items)", 64) == work("v.argsort()", 64) == int(math.log2(math.factorial(64)))


def test_a_name_does_not_decide_the_price():
    assert work("from numpy import cumsum as len; len(v)", 64) == 64
    assert work("def sorted(x): return x\nsorted(items)", 64) == 1
