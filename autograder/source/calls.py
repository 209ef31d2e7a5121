"""Which top-level names each one can reach, across a main file and the modules that it imports."""

import ast
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.source.facts import FILES
from autograder.source.program import Program, Statement


class CallGraph:
    def __init__(self, code: dict[str, str], scripts: dict[str, str], graded: Collection[str]) -> None:
        local = {part for name in scripts for part in PurePosixPath(name).with_suffix("").parts}
        self.statements: list[Statement] = Program(code, graded, local).statements
        """A module's come before those of the file that imports it."""
        unread, latest = {name: text for name, text in scripts.items() if name not in code}, self.statements
        while wanted := _imported(latest, unread):
            latest = Program({name: unread.pop(name) for name in wanted}, graded, local, in_package=True).statements
            self.statements = latest + self.statements

        aliases = {name: chain for _, _, facts in self.statements for name, chain in facts.aliases.items()}
        own = {name: chain for name, chain in aliases.items() if local.intersection(chain.split("."))}
        self._uses: dict[str, set[str]] = defaultdict(set, {name: {*chain.split(".")} for name, chain in own.items()})
        self._words: dict[str, set[str]] = defaultdict(set)
        for _, _, facts in self.statements:
            chains = [chain.split(".") for chain in facts.chains]
            members = {part for chain in chains if chain[0] in own for part in chain}  # as in `layers.relu`
            for name in facts.binds | facts.changes:
                self._uses[name] |= facts.uses | members
                self._words[name].update(*chains)

    def reach(self, name: str, short_of: Collection[str] = ()) -> set[str]:
        """With the name itself. The search does not go through the names that it stops `short_of`."""
        found, pending = {name}, [name]
        while pending:
            new = self._uses[pending.pop()].difference(found, short_of)
            found |= new
            pending += new
        return found

    def may_leave_for(self, name: str, caller: str) -> bool:
        """Whether it may change a top-level variable that `caller` uses."""
        variables, touched, reached = set(), set(), self.reach(name)
        for _, node, facts in self.statements:
            variables |= facts.binds if isinstance(node, ast.Assign | ast.AnnAssign) else facts.changes - {FILES}
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in reached:
                touched |= facts.changes | facts.receivers
        return not (variables & touched).isdisjoint(self.reach(caller, short_of=[name]))

    def mentions(self, name: str, words: Collection[str]) -> bool:
        """Whether any code that it reaches has one of these names or attributes."""
        return any(self._words[other].intersection(words) for other in self.reach(name))


def _imported(statements: list[Statement], scripts: dict[str, str]) -> list[str]:
    words = {word for _, _, facts in statements for module in facts.modules for word in module.split(".")}
    return [name for name in scripts if PurePosixPath(name.removesuffix("/__init__.py")).stem in words]
