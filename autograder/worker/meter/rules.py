"""Which formula prices which library call. A callee is known by where it was defined, never by its alias."""

import functools
from typing import NamedTuple

from autograder.worker.guard.callees import calls_its_argument
from autograder.worker.meter import formulas as f
from autograder.worker.meter.formulas import Rule


def unmodelled(use: f.Use) -> float:
    """All that is certain of an unknown function is that it was called."""
    return 1


# For each package, the names that each formula prices. None is free, and "*" stands for every other name.
# A method shares the entry of the function of its name, with its object as the first operand.
_CONTAINERS: dict[Rule | None, str] = {
    None: "*",
    f.one: "append appendleft add",
    f.loops: """list tuple set frozenset dict deque Counter OrderedDict any all copy count reverse fromkeys total
        split lower upper replace translate tolist __contains__""",
    f.takes_in: "extend extendleft update subtract difference_update join __iadd__",
    f.makes: "union intersection difference symmetric_difference array bytearray __add__ __mul__",
    f.picks: "min max",
    f.sums: "sum",
    f.sorts: "sorted sort",
    f.ranks_counts: "most_common",
    f.shifts: "insert pop __delitem__",
    f.removes: "remove",
    f.finds: "index find",
    f.may_copy: "abs pow round",
    f.reads: "__call__",  # a compiled routine, such as those of BLAS
}
_NUMPY: dict[Rule | None, str] = {
    None: """shape ndim size isscalar iterable dtype finfo iinfo result_type issubdtype can_cast promote_types item
        errstate seterr geterr set_printoptions printoptions array2string empty empty_like ndarray view nditer
        ndindex ndenumerate broadcast broadcast_shapes broadcast_arrays shares_memory may_share_memory vectorize
        frompyfunc split array_split hsplit vsplit unstack trace put put_along_axis fill_diagonal at ix_ setflags
        isdtype isfortran einsum_path min_scalar_type array_str array_repr iscomplexobj isrealobj
        __len__ __iter__ __setitem__ is_integer""",
    f.may_copy: """array asarray asanyarray ascontiguousarray asfortranarray asarray_chkfinite asmatrix matrix require
        astype reshape ravel squeeze expand_dims atleast_1d atleast_2d atleast_3d transpose matrix_transpose
        permute_dims swapaxes moveaxis rollaxis flip fliplr flipud rot90 diag diagonal broadcast_to real imag
        real_if_close conj conjugate as_strided sliding_window_view frombuffer trim_zeros __getitem__ float64
        float32 float16 longdouble int64 int32 int16 int8 uint64 uint32 uint16 uint8 bool bool_ str_""",
    f.makes: """zeros ones full zeros_like ones_like full_like eye identity arange linspace logspace geomspace tri
        indices meshgrid fromiter fromfunction take take_along_axis choose compress repeat tile resize pad kron outer
        diagflat vander concatenate concat stack vstack hstack dstack column_stack row_stack block append insert
        delete triu_indices tril_indices diag_indices triu_indices_from tril_indices_from diag_indices_from
        unravel_index ravel_multi_index reduceat interp""",
    f.reads: """sum prod mean average std var min max amin amax ptp argmin argmax any all cumsum cumprod cumulative_sum
        cumulative_prod nansum nanprod nanmean nanstd nanvar nanmin nanmax nanargmin nancumsum median
        nanmedian percentile nanpercentile quantile nanquantile where nonzero flatnonzero
        argwhere count_nonzero extract select piecewise place putmask copyto clip round around fix nan_to_num diff
        ediff1d gradient trapz trapezoid bincount histogram histogram2d digitize isin in1d isclose allclose
        array_equal array_equiv isreal iscomplex isposinf isneginf copy flatten tolist tobytes fill roll triu tril
        cross vdot vecdot vector_norm matrix_norm multi_dot polyval cov corrcoef apply_along_axis apply_over_axes
        nanargmax reduce accumulate histogramdd histogram_bin_edges nancumprod angle packbits unpackbits sinc vecmat
        assert_allclose __call__ __contains__""",
    f.sorts_along: "sort argsort",
    f.partitions: "partition argpartition",
    f.sorts: "unique unique_values unique_counts unique_inverse unique_all union1d intersect1d setdiff1d setxor1d",
    f.sorts_keys: "lexsort",
    f.bisects_each: "searchsorted",
    f.multiplies: "dot matmul __matmul__",
    f.pairs_rows: "inner matvec",
    f.contracts: "tensordot",
    f.einsum: "einsum",
    f.convolves: "convolve correlate",
    f.norms: "norm",
    f.factorises: """solve lstsq inv pinv det slogdet svd svdvals qr cholesky eig eigh eigvals eigvalsh matrix_rank
        matrix_power cond polyfit""",
}
_PACKAGES: dict[str, dict[Rule | None, str]] = {
    **dict.fromkeys(("builtins", "collections", "array"), _CONTAINERS),
    "heapq": {
        f.halves: "*",
        f.loops: "heapify _heapify_max heapify_max",
        f.selects: "nsmallest nlargest",
        None: "merge",
    },
    "bisect": {f.halves: "*", f.insorts: "insort insort_left insort_right"},
    "queue": {None: "*", f.halves: "put get put_nowait get_nowait"},
    "math": {None: "*", f.loops: "fsum prod dist sumprod"},
    "statistics": {f.loops: "*", f.sorts: "median median_low median_high quantiles"},
    "random": {None: "*", f.makes: "sample choices", f.takes_in: "shuffle"},
    "re": {None: "*", f.scans_text: "findall finditer split sub"},
    "copy": {f.makes: "copy", f.nested: "deepcopy"},
    "functools": {None: "*", f.takes_in: "reduce"},
    "itertools": {None: "*"},
    "operator": {
        None: "*",
        f.makes: """add sub mul truediv floordiv mod pow neg pos abs inv invert concat lt le gt ge eq ne and_ or_ xor
            lshift rshift""",
        f.updates: "iadd isub imul itruediv ifloordiv imod ipow iconcat iand ior ixor ilshift irshift",
        f.multiplies: "matmul imatmul",
        f.loops: "countOf",
        f.finds: "indexOf",
    },
    "numpy": _NUMPY,
    "numpy.ma": {f.reads: "*", f.sorts_along: "sort argsort", f.may_copy: "array masked_array MaskedArray"},
    "numpy.strings": {f.reads: "*"},
    "numpy.char": {f.reads: "*"},
    "numpy.random": {f.makes: "*", f.takes_in: "shuffle"},
    "scipy.linalg": {
        f.factorises: "*",
        f.norms: "norm",
        f.reads: """solve_triangular cho_solve lu_solve solve_banded solveh_banded solve_toeplitz block_diag toeplitz
            circulant hankel khatri_rao diagsvd issymmetric qr_update qr_insert qr_delete""",
        None: "get_blas_funcs get_lapack_funcs",
    },
    "scipy.sparse": {
        f.reads: "*",
        f.multiplies: "dot",
        f.makes: "getrow getcol",
        None: "issparse isspmatrix transpose tocsr tocsc asformat getnnz",
    },
    "scipy.spatial": {f.reads: "*", f.pairs_rows: "cdist pdist"},
    "scipy.special": {f.reads: "*"},
    "scipy.stats": {f.reads: "*"},
    "sklearn": {f.reads: "*", f.factorises: "fit"},
    # Any other operation is charged what it writes, which is a lower bound whatever it does.
    "torch": {
        f.makes_tensor: "*",
        None: "empty empty_like size dim numel item no_grad manual_seed",
        f.reads: """sum mean prod std var min max amin amax argmin argmax any all norm logsumexp median topk bincount
            count_nonzero nonzero unique tolist allclose equal dot""",
        f.multiplies: "matmul mm bmm mv",
        f.pairs_rows: "cdist",
    },
    "autograder": {f.one: "*"},  # a function that the test lent
    "pandas": {
        f.passes_rows: "*",
        f.one: """head tail get item keys items iterrows itertuples get_loc get_group squeeze xs to_frame transpose
            first_valid_index last_valid_index rolling expanding RangeIndex pipe""",
        f.may_copy: "to_numpy",
        f.makes: "take sample get_indexer reindex concat",
        f.builds_table: "Series DataFrame Index",
        f.reads: "sum mean std var min max idxmin idxmax argmin argmax any all prod median",
        f.sorts: "sort_values sort_index argsort rank",
        f.ranks_counts: "nsmallest nlargest",
        f.bisects_each: "searchsorted",
        f.multiplies: "dot",
    },
    **dict.fromkeys(
        """abc cmath concurrent contextlib dataclasses datetime decimal enum fractions gc importlib inspect io logging
        joblib.parallel matplotlib multiprocessing numbers os posix pprint string sys thread threading time timeit
        tqdm tracemalloc types typing warnings weakref""".split(),
        {None: "*"},
    ),
}
_RULES = {
    (package, name): rule
    for package, table in _PACKAGES.items()
    for rule, names in table.items()
    for name in names.split()
}
_DRAW_FROM_ITERATORS = (f.loops, f.takes_in, f.picks, f.sums, f.sorts, f.selects)
_ARRAY_PACKAGES = ("numpy", "scipy", "pandas", "sklearn", "operator", "torch")
_SLOW_TO_CALL = ("pandas", "sklearn", "scipy.stats", "scipy.sparse", "numpy.ma", "autograder")


class Price(NamedTuple):
    name: str
    rule: Rule | None
    steps: int
    draws: int | None
    """The position of the argument that it runs through, which may be an iterator."""
    lends_to: str
    """Its module, if it calls a function that it is given. That function is metered in turn."""
    is_for_arrays: bool = False


@functools.cache
def steps_for(module: str) -> int:
    """About how many turns of a loop one call into this module is worth, however small its operands."""
    return 50 if module.startswith(_SLOW_TO_CALL) else 2


@functools.cache
def price(module: str, name: str) -> Price:
    parts = module.lstrip("_").split(".")
    package = ".".join(parts[:2]) if ".".join(parts[:2]) in _PACKAGES else parts[0]
    rule = _RULES.get((package, name), _RULES.get((package, "*"), unmodelled))
    lends_to = module.lstrip("_") if calls_its_argument(module, name) else ""
    draws = None
    if (rule in _DRAW_FROM_ITERATORS and package not in ("numpy", "pandas") and name != "sort") or name == "fromiter":
        draws = 1 if rule is f.selects or name == "reduce" else 0
    rule = rule or (f.one if lends_to else None)
    return Price(f"{package}.{name}", rule, steps_for(module), draws, lends_to, package.startswith(_ARRAY_PACKAGES))
