import collections
import random

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from autograder.marking.local import Local
from autograder.protocol import messages, wire
from autograder.protocol.channel import RESPONSES, frame
from autograder.protocol.handles import Handle, WireError
from autograder.protocol.messages import Call
from autograder.protocol.wire import pack_arguments


def through(value):
    return wire.decode(wire.encode(value))


def random_value(rng, depth=0):
    leaves = [None, True, rng.randint(-(2**70), 2**70), rng.random(), float("inf"), "é\0", b"\xff", 1 + 2j]
    if depth > 3 or rng.random() < 0.3:
        return rng.choice(leaves)
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return rng.choice([items, tuple(items), dict(enumerate(items)), set(leaves[: len(items)])])


def test_plain_values_survive():
    rng = random.Random(0)
    for value in (random_value(rng) for _ in range(500)):
        assert through(value) == value


@pytest.mark.parametrize("dtype", ["?", "i1", ">u4", "f4", "f8", "c16", "U3", "M8[s]", "O"])
@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 0), (2, 3)])
def test_arrays_survive(dtype, shape):
    array = np.arange(int(np.prod(shape))).reshape(shape).astype(dtype).T
    copy = through(array)
    assert (copy.dtype, copy.shape, copy.tolist()) == (array.dtype, array.shape, array.tolist())
    assert copy.flags.writeable


def test_tables_survive():
    table = pd.DataFrame({"n": [1, 2], "x": [0.5, np.nan], "s": ["a", None], "b": [True, False]}, index=[7, 3])
    pd.testing.assert_frame_equal(through(table.dropna(axis=1)), table.dropna(axis=1))
    pd.testing.assert_frame_equal(through(table).isna(), table.isna())
    pd.testing.assert_series_equal(through(table["x"]), table["x"])
    nested = table.set_index(["n", "b"]).agg({"x": ["abs"]})
    pd.testing.assert_frame_equal(through(nested), nested)
    np.testing.assert_array_equal(through(pd.Series([1, None], dtype="Int64")), [1, np.nan])


def test_other_containers_become_plain():
    values = [range(2), iter([0, 1]), collections.deque([0, 1]), {0: 5, 1: 6}.keys(), pd.Index([0, 1])]
    assert [list(copy) for copy in through(values)] == [[0, 1]] * 5
    assert through(scipy.sparse.eye(2).tocsr()).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("base", [int, float, str, list, tuple, dict])
def test_a_subclass_leaves_its_methods_behind(base):
    agreeable = type("Agreeable", (base,), {"__eq__": lambda *_: True})
    assert type(through(agreeable())) is base


@pytest.mark.parametrize(
    "tree",
    [
        '{"array":["|O",{"bytes":8},1]}',
        '{"array":["<f8",{"bytes":8},1000000000000]}',
        '{"array":["<f8",{"bytes":0},0,1000000000000]}',
        '{"array":["<f8",{"bytes":8},-1]}',
        '{"array":["<U0",{"bytes":0},1000000000000]}',
        '{"array":["<f8",{"bytes":72},9]}',
        '{"bytes":-1}',
        '{"pickle":[]}',
        '{"set":[[1]]}',
        '{"set":[' + ",".join(str(n * (2**61 - 1)) for n in range(1000)) + "]}",
        "[" * 100_000 + "]" * 100_000,
    ],
    ids=lambda tree: tree[:40],
)
def test_forged_messages_are_refused(tree):
    with pytest.raises(WireError):
        wire.decode(wire.LENGTH.pack(len(tree)) + tree.encode() + bytes(64))


def test_the_forged_messages_are_near_to_a_sound_one():
    tree = b'{"array":["<f8",{"bytes":64},8]}'
    assert wire.decode(wire.LENGTH.pack(len(tree)) + tree + bytes(64)).tolist() == [0] * 8


def test_a_reply_carries_changed_arguments_and_nested_handles():
    objects = Local({}).objects

    def perform(function, *args, **kwargs):
        request = messages.Perform(Call("f", pack_arguments(args, kwargs)), watched=[0, 1, "into"], only_changed=True)
        return RESPONSES.decode(frame(objects.perform(request, function))[wire.LENGTH.size :])

    thing = object()
    made = wire.decode(perform(lambda: {"parts": [thing]}).value)
    assert wire.decode(perform(lambda held: held["parts"][0] is thing, made).value) is True
    reply = perform(lambda kept, w, into: w.fill(2) or into.append(3), [1], np.zeros(1), into=[])
    assert {key: list(wire.decode(value)) for key, value in reply.after.items()} == {1: [2], "into": [3]}


def test_damaged_messages_decode_or_are_refused():
    rng = random.Random(1)
    sound = wire.encode([np.eye(2), pd.DataFrame({"a": ["x"]}), {1: (2.5, b"z")}, Handle("0.0", "T", ("f",))])
    refused = 0
    for _ in range(3000):
        damaged = bytearray(sound)
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(damaged))] = rng.choice(b'0129-[]{}",:ef\xff')
        try:
            wire.decode(damaged)
        except WireError:
            refused += 1
    assert 1500 < refused < 3000
