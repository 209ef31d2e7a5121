"""Which statements may change how a library behaves from then on.

No list of such calls could be complete. So the lists here name what is harmless, and a gap in them costs only time.
"""

import builtins
import functools
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from autograder.source.facts import Facts

# These show things, or belong to the notebook's surroundings. They matter only to code that uses them itself.
_FOR_SHOW = frozenset(
    """matplotlib mpl_toolkits pylab seaborn plotly altair bokeh graphviz IPython ipywidgets tqdm rich pprint logging
    autograder otter google doctest unittest pytest timeit""".split()
)
# These compute, except through names that say otherwise.
_COMPUTING = frozenset(
    """numpy pandas scipy sklearn statsmodels torch tensorflow keras xgboost lightgbm imblearn shap networkx sympy PIL
    skimage cv2 joblib psutil abc bisect cmath collections concurrent copy csv dataclasses datetime enum fractions
    functools glob heapq io itertools json math multiprocessing numbers operator pathlib pickle queue random re
    statistics string textwrap time tracemalloc typing""".split()
)
_SETTING = re.compile(
    r"\.(_*(re)?set(?!diff|xor|_index)|\w*(option|config|register|enable|disable|errstate)|use\b|__)", re.I
)
_INERT = re.compile(
    r"""os|os\.(path|get|listdir).* | sys|sys\.(get|std|float_info|maxsize|version).* | warnings|warnings\.warn
    | .*(exit|\.abort|\.sleep)""",
    re.VERBOSE,
)
_DRAWING = re.compile(r"random|seed|sample|shuffle|rvs|split|\.rand|make_")
_DRAWING_METHODS = (".sample", ".rvs", ".fit", ".fit_transform", ".fit_predict")


class LibraryState:
    def __init__(self, program: list[Facts]) -> None:
        self._aliases: dict[str, set[str]] = {}
        for facts in program:
            for name, target in facts.aliases.items():
                self._aliases.setdefault(name, set()).update([target] if facts.modules else self._paths(target))
        self._variables = {name for facts in program if not facts.passive for name in facts.binds}
        self._bound = {name for facts in program for name in facts.binds}
        self._imported = {path for facts in program for module in facts.modules for path in _prefixes(module)}

    def packages_of(self, facts: Facts) -> set[str]:
        """Those that a statement names."""
        return {_package(path) for chain in facts.chains for path in self._paths(chain)}

    def changed_by(self, facts: Facts) -> set[str]:
        """The packages that a statement may configure."""
        paths = [path for chain in facts.chains for path in self._paths(chain) if _may_configure(path)]
        paths += [path for chain in facts.assigned for path in self._paths(chain)]
        # A call whose result is dropped and that is given no variable is made for nothing but its effect.
        if facts.bare_call and facts.uses.isdisjoint(self._variables):
            paths += self._paths(facts.bare_call)
        return {_package(path) for path in paths if not _INERT.fullmatch(path)}

    def may_draw(self, facts: Facts) -> bool:
        """Whether a statement may use the global random generators, or seed them."""
        paths = (path for chain in facts.chains for path in self._paths(chain))
        return any(map(_DRAWING.search, paths)) or any(chain.endswith(_DRAWING_METHODS) for chain in facts.chains)

    def relies_on_other_imports(self, facts: Facts) -> bool:
        """Whether it names a submodule, such as `matplotlib.pyplot`, that only another library can have imported."""
        paths = (path for chain in facts.chains if chain.count(".") == 1 for path in self._paths(chain))
        return any(path not in self._imported and _is_submodule(path) for path in paths)

    def _paths(self, chain: str) -> list[str]:
        """What a chain may stand for among the libraries: `numpy.random` for `np.random`."""
        name, dot, rest = chain.partition(".")
        if name in self._aliases:
            return [target + dot + rest for target in self._aliases[name]]
        if "*" in self._aliases and name and name not in self._bound and name not in vars(builtins):
            return [star.removesuffix("*") + chain for star in self._aliases["*"]]
        return []


def is_for_show(package: str) -> bool:
    return package in _FOR_SHOW


def _may_configure(path: str) -> bool:
    package = _package(path)
    is_known = package in _COMPUTING or package in _FOR_SHOW
    return not is_known or bool(_SETTING.search(path))


def _package(path: str) -> str:
    return path.partition(".")[0]


def _prefixes(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


@functools.cache
def _is_submodule(path: str) -> bool:
    package, _, name = path.partition(".")
    if package in ("numpy", "pandas", "scipy") or path in sys.modules or "." in name:  # those load their own
        return False
    spec = getattr(sys.modules.get(package), "__spec__", None) or PathFinder.find_spec(package)
    folders = (spec and spec.submodule_search_locations) or []
    return any(Path(folder, name[:100]).is_dir() or Path(folder, f"{name[:100]}.py").exists() for folder in folders)
