"""Lays a solution's statements out over a notebook's stubs."""

import ast
from collections.abc import Collection

from autograder.source import syntax
from autograder.source.facts import facts_of
from autograder.source.given import unmarked


def pieces_of(source: str, stubs: Collection[str]) -> dict[str, str]:
    """The code for each stub's cell, and under no name the helpers and imports.

    A variable's cell takes the rest of its paragraph, such as the labels of a plot, and what led up to it.
    """
    source = unmarked(source).source
    lines, body = source.split("\n"), ast.parse(source).body
    defined = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    pieces: dict[str, list[str]] = {"": []}
    waiting: list[str] = []
    owner = last = ""
    end = 0
    for node in body:
        if any(not line.strip() for line in lines[end : syntax.first_line(node) - 1]):
            owner = ""
        end = node.end_lineno or 0
        text = "\n".join(lines[syntax.first_line(node) - 1 : end])
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in stubs:
            pieces[node.name] = [text]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
            pieces[""] += [*([] if last else waiting), text]
            waiting = waiting if last else []
        elif new := sorted(facts_of(node, ()).binds.intersection(stubs) - defined - pieces.keys()):
            owner = last = new[0]
            pieces |= {name: [] for name in new} | {owner: [*waiting, text]}
            waiting = []
        else:
            (pieces[owner] if owner else waiting).append(text)
    pieces[last] += waiting
    return {name: ("\n" if name else "\n\n").join(texts) for name, texts in pieces.items()}
