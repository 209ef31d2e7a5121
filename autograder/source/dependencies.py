"""Finds the top-level statements on which a function can depend, so that experiments and plots are not run.

Every doubt is settled by keeping the statement. The search visits each use of a name once, so its time is linear.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from autograder.source.facts import FILES, Facts
from autograder.source.library_state import LibraryState, is_for_show


class Dependencies:
    def __init__(self, program: list[Facts]) -> None:
        self.program = program
        libraries = LibraryState(program)
        imported = {name for facts in program if facts.passive and facts.modules for name in facts.binds}
        stateful = {name for facts in program if not facts.passive for name in facts.binds}
        stateful = stateful.union(*(facts.changes for facts in program)) - imported - {FILES}
        classes = {name for facts in program for name in facts.classes}

        self.binders = self._by(lambda facts: facts.binds)
        self.users = self._by(lambda facts: facts.uses)
        self.changers = self._by(lambda facts: facts.changes)
        self.touchers = self._by(
            lambda facts: (facts.uses & stateful) | (facts.handed_on & classes) | (facts.receivers - imported)
        )
        """The statements that get hold of a name's value, and so might change it."""
        self.configurers = self._by(libraries.changed_by)
        self.importers = self._by(lambda facts: {module.partition(".")[0] for module in facts.modules if "." in module})
        self.packages = [libraries.packages_of(facts) for facts in program]
        self.imports = [index for index, facts in enumerate(program) if facts.passive and facts.modules]
        self.switches = [i for i in self.imports if any("enable" in module for module in program[i].modules)]
        """Imports that are there for their effect, as `sklearn.experimental`'s are."""
        self.borrowers = {index for index, facts in enumerate(program) if libraries.relies_on_other_imports(facts)}
        self.dynamic = self.reaching(index for index, facts in enumerate(program) if facts.dynamic)
        self.drawing = self.reaching(index for index, facts in enumerate(program) if libraries.may_draw(facts))

    def needed_for(self, names: Collection[str]) -> list[int]:
        """The statements to run, in order, so that `names` are what a full run would make them."""
        kept = _Search(self, in_doubt=True).run(names)
        return list(range(len(self.program))) if kept & self.dynamic else sorted(kept)

    def vital_to(self, names: Collection[str]) -> set[int]:
        """Those of them that plainly make or change what is needed."""
        return _Search(self, in_doubt=False).run(names)

    def reaching(self, indices: Iterable[int], seen: set[int | str] | None = None) -> set[int]:
        """These statements, and all that may run them through the names that they bind. Skips what was `seen`."""
        seen = set() if seen is None else seen
        found, pending = set(), list(indices)
        while pending:
            if (index := pending.pop()) not in seen:
                seen.add(index)
                found.add(index)
                for name in self.program[index].binds.difference(seen):
                    seen.add(name)
                    pending += self.users[name]
        return found

    def _by(self, keys: Callable[[Facts], Iterable[str]]) -> dict[str, list[int]]:
        index = defaultdict(list)
        for position, facts in enumerate(self.program):
            for key in keys(facts):
                index[key].append(position)
        return index


class _Search:
    def __init__(self, known: Dependencies, in_doubt: bool) -> None:
        self.known, self.in_doubt = known, in_doubt
        self.kept: set[int] = set()
        self.pending: list[int] = []
        self.names: set[str] = set()
        self.packages: set[str] = set()
        self.reached: set[int | str] = set()
        self.undrawn = sorted(known.drawing, reverse=True)
        self.has_all_imports = False

    def run(self, names: Collection[str]) -> set[int]:
        known = self.known
        for name in (*names, "*"):
            self._need(name)
        if self.in_doubt:
            self._keep_effects(known.dynamic)
            self.pending += known.switches
            for package, configurers in known.configurers.items():
                if not is_for_show(package):
                    self._keep_effects(configurers)
        while self.pending:
            if (index := self.pending.pop()) not in self.kept:
                self._keep(index)
        return self.kept

    def _keep(self, index: int) -> None:
        known, facts = self.known, self.known.program[index]
        self.kept.add(index)
        for name in facts.uses | facts.binds:
            self._need(name)
        for package in known.packages[index] - self.packages:
            self.packages.add(package)
            if self.in_doubt:
                self._keep_effects(known.configurers.get(package, ()))
        # `import scipy.stats as s` also makes `scipy.stats` exist.
        for package in facts.modules & facts.binds - {"numpy", "pandas"}:
            if f"{package}." not in self.packages:
                self.packages.add(f"{package}.")
                self.pending += known.importers[package]
        if index in known.borrowers and not self.has_all_imports:
            self.has_all_imports = True
            self.pending += known.imports
        # What it draws depends on every seed and draw before it. A test's own calls start from a fresh seed.
        if self.in_doubt and index in known.drawing and facts.computes:
            while self.undrawn and self.undrawn[-1] < index:
                self._keep_running([self.undrawn.pop()])

    def _need(self, name: str) -> None:
        if name not in self.names:
            self.names.add(name)
            self.pending += self.known.binders[name]
            self._keep_effects(self.known.changers[name])
            if self.in_doubt:
                self._keep_effects(self.known.touchers[name])

    def _keep_effects(self, indices: Iterable[int]) -> None:
        """Keeps whatever could bring about what these statements, or the functions that they define, do."""
        self._keep_running(self.known.reaching(indices, self.reached))

    def _keep_running(self, indices: Iterable[int]) -> None:
        program = self.known.program
        self.pending += [index for index in indices if not program[index].passive]
