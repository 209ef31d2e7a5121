"""Finds the written answers. Each is everything from its question to the next piece of the template.

Colab keeps neither a cell's metadata nor its lock, so the template is known by its lines. Where that is in doubt,
an answer gets too much and not too little.
"""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autograder.files.digests import digest
from autograder.model.writing import PICTURE, Block, Document, Writing
from autograder.source.documents import script_blocks

ASIDE = 60
"""Comments, or lines above the handout, that have fewer bytes in all are no answer. They may be a name."""

_ABOVE = "(above the handout)"
_SCRIPT_HEAD = re.compile(r"\A.*\n\nRead handout.md, and check your work with: .*")
_PLACEHOLDER = "Write your answer here."
_LABEL = re.compile(r"^(?:[^\w\n]|_){0,12}Answer ?\( ?([\w\\]+) ?\)[*_: ]*", re.MULTILINE | re.IGNORECASE)
_IMAGE = re.compile(rf"!\[[^\]\n]{{0,200}}\]\({PICTURE}[^)]*\)|<img [^<>]{{0,200}}{PICTURE}[^<>]*>")
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


def answer_cell(id: str) -> str:
    return f"**Answer ({id}):**\n\n{_PLACEHOLDER}"


def answer_comment(id: str) -> str:
    return f"# Answer ({id}):\n# {_PLACEHOLDER}"


def writing_digest(writing: Writing) -> str:
    """The same for answers that differ only in their spacing. Nothing for a blank one."""
    elsewhere = [block.text for block in writing.elsewhere] if writing.may_point_away else []
    parts = [*writing.text.split(), *writing.attachments, *elsewhere]
    return "" if writing.is_blank else digest(part.encode() for part in parts).hex()[:20]


def excerpt(writing: Writing, most: int) -> str:
    """The first and the last words, by which one can tell that it is whole and the latest."""
    words = _IMAGE.sub("[image]", writing.text).split()
    return " ".join(words if len(words) <= 2 * most else [*words[:most], "[...]", *words[-most:]])[: 30 * most]


class _Edge(NamedTuple):
    """A label or a piece of the template. What follows it answers this question, or none."""

    question: str = ""
    is_label: bool = False


class AnswerFinder:
    def __init__(self, ids: Collection[str], template: list[Block], names: Collection[str]) -> None:
        """`names` are the functions and classes that are graded."""
        self.ids, self.names = {id.casefold(): id for id in ids}, set(names)
        self.prompts: dict[int, str] = {}
        """The question that each cell asks, for the cells above a label."""
        self._sizes: dict[int, int] = {}
        self._cells: dict[tuple[str, str], list[int]] = {}
        for number, cell in enumerate(template):
            if label := _LABEL.match(cell.text):
                if number - 1 in self._sizes and template[number - 1].kind == "markdown":
                    self.prompts[number - 1] = self._id(label)
            elif not self._defined(cell):
                self._sizes[number] = len(lines := set(filter(None, _lines(cell))))
                for line in lines:
                    self._cells.setdefault((cell.kind, line), []).append(number)
        firsts = {number: _lines(template[number])[0] for number in self._sizes}
        self._headings = {
            n: line for n, line in firsts.items() if line[:1] == "#" and self._cells.get(("markdown", line)) == [n]
        }

    def find(self, documents: list[Document]) -> dict[str, Writing]:
        found: dict[str, list[list[Block]]] = {}
        elsewhere: list[Block] = []
        for document in documents:
            parts = self._split(document)
            elsewhere += self._writing_in(parts.pop(_ABOVE), parts.pop(""), document.form == "script")
            for id, blocks in parts.items():
                if blocks not in found.setdefault(id, []):  # a script may be the notebook's export
                    found[id].append(blocks)
        attachments = [document.stored for document in documents if document.stored]
        answers = {id: [block for part in found.get(id, []) for block in part] for id in self.ids.values()}
        return {id: Writing(blocks, attachments, elsewhere) for id, blocks in answers.items()}

    def _writing_in(self, above: list[Block], outside: list[Block], in_script: bool) -> list[Block]:
        """The prose and the comments among blocks that belong to no answer."""
        prose, asides = [], []
        for block in (*above, *outside):
            if block.kind == "code":
                comments = (line for line in _lines(block) if line[:1] == "#" and ("code", line) not in self._cells)
                block = Block("markdown", "\n".join(line.lstrip("# ") for line in comments))
            elif block.kind == "markdown" and not in_script and (block not in above or PICTURE in block.text):
                prose.append(block)
                continue
            if block.kind == "markdown" and not block.is_output and (text := _SCRIPT_HEAD.sub("", block.text).strip()):
                asides.append(Block("markdown", text))
        return prose + (asides if sum(len(block.text.encode()) for block in asides) >= ASIDE else [])

    def _split(self, document: Document) -> dict[str, list[Block]]:
        """The student's own blocks by question. Those outside every answer are under no name, or `_ABOVE`."""
        parts: dict[str, list[Block]] = {"": [], _ABOVE: []}
        current, is_given = [_ABOVE], False
        seen: set[int | str] = set()
        labelled: set[str] = set()
        for block in document.blocks:
            if block.is_output:
                for id in current if not is_given and current[0] in self.ids.values() else ():
                    parts[id].append(block)
                continue
            for piece in self._pieces(block, seen, document.form == "script"):
                if is_given := isinstance(piece, _Edge):
                    # A label that comes again may be a pasted one, so the question above it gets the text too.
                    is_repeat = piece.is_label and piece.question in labelled and current[0] in self.ids.values()
                    current = [*dict.fromkeys([*current[:is_repeat], piece.question])]
                    labelled.update([piece.question] * piece.is_label)
                    parts.setdefault(piece.question, [])
                    if piece.question == "" and block.kind == "code" and not self._defined(block):
                        parts[""].append(block)  # for any comment that was added to it
                elif (text := piece.text.replace(_PLACEHOLDER, "").strip("\n")).strip(" \n*_"):
                    for id in current:
                        parts[id].append(Block(piece.kind, text.rstrip()))
        if not seen and not labelled:  # a file of the student's own has no handout to be above
            parts[""], parts[_ABOVE] = parts[_ABOVE], []
        return parts

    def _defined(self, block: Block) -> set[str]:
        return self.names.intersection(_DEFINITION.findall(block.text) if block.kind == "code" else ())

    def _pieces(self, block: Block, seen: set[int | str], in_script: bool) -> Iterator[Block | _Edge]:
        labels = [label for label in _LABEL.finditer(block.text) if self._id(label)]
        if labels and block.kind == "code":  # in a comment, or in a cell of the wrong type
            above, below = block.text[: labels[0].start()], block.text[labels[0].start() :]
            yield from self._own(replace(block, text=above), seen, in_script)
            is_comment = below.lstrip().startswith("#")
            for part in (
                script_blocks(re.sub(r"(?m)^[ \t]++#", "#", below)) if is_comment else [Block("markdown", below)]
            ):
                yield from (self._pieces if part.kind == "markdown" else self._own)(part, seen, in_script)
            return
        position = 0
        for label in labels:
            yield from self._own(replace(block, text=block.text[position : label.start()]), seen, in_script)
            yield _Edge(self._id(label), is_label=True)
            position = label.end()
        yield from self._own(replace(block, text=block.text[position:]), seen, in_script)

    def _own(self, block: Block, seen: set[int | str], in_script: bool) -> Iterator[Block | _Edge]:
        """A piece of the template is an edge where it first appears. After that it is a copy, and the student's."""
        keys = _lines(block)
        hits = Counter(cell for key in set(keys) for cell in self._cells.get((block.kind, key), ()))
        # A revised handout keeps the headings that open its cells.
        opened = {cell for cell in hits if self._headings.get(cell) in keys}
        given = {cell for cell, count in hits.items() if 2 * count >= self._sizes[cell] or cell in opened} - seen
        if exact := [cell for cell in given if hits[cell] == self._sizes[cell] == len({*keys} - {""})]:
            given = {min(exact)}  # and not its twin further down
        seen |= given

        def cell_of(key: str) -> int | None:
            return next((cell for cell in self._cells.get((block.kind, key), ()) if cell in given), None)

        if block.kind == "code":
            defined = self._defined(block)
            is_given = given or (defined if in_script else defined - seen)
            seen |= defined
            yield _Edge() if is_given else block
        elif not given:
            yield block
        else:
            for cell, run in itertools.groupby(block.text.split("\n"), lambda line: cell_of(_key(line))):
                yield Block("markdown", "\n".join(run)) if cell is None else _Edge(self.prompts.get(cell, ""))

    def _id(self, label: re.Match[str]) -> str:
        return self.ids.get(label[1].replace("\\", "").casefold(), "")


def _lines(block: Block) -> list[str]:
    return [*map(_key, block.text.split("\n"))]


def _key(line: str) -> str:
    return " ".join(line.split())
