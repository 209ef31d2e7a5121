"""Otter's manually graded questions. The zip does not list them, so they are read from the students' notebooks."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.model.writing import Block, Document, Writing

_TAG = re.compile(r"<!-- *(BEGIN|END) QUESTION *-->")
_POINTS = re.compile(r"^_Points:_ *(\d{1,4}(?:\.\d+)?)", re.MULTILINE)
_NUMBER = re.compile(r"\b(?:Question|Problem|Exercise|Task|Q)[ *_]*(\d+(?:\.?[a-z]\b|\.\d+)*)", re.IGNORECASE)
_PLACEHOLDERS = ("_Type your answer here, replacing this text._", "...")


class _Section(NamedTuple):
    prompt: str
    blocks: list[Block]
    """All that lies between the tags, the prompt included."""


def survey(notebooks: list[list[Document]], taken: Collection[str]) -> dict[str, tuple[str, float]]:
    """Each question's prompt and points, as most of these submissions have them. The points are 0 if none are shown."""
    prompts = [[section.prompt for section in _sections(documents)] for documents in notebooks]
    prompts = [found for found in prompts if found]
    count = Counter(map(len, prompts)).most_common(1)[0][0] if prompts else 0
    questions: dict[str, tuple[str, float]] = {}
    for position in range(count):
        prompt = Counter(found[position] for found in prompts if len(found) == count).most_common(1)[0][0]
        id = _name(prompt) or f"manual_{position + 1}"
        while id in taken or id in questions:
            id += "_manual"
        questions[id] = prompt, float(points[1]) if (points := _POINTS.search(prompt)) else 0
    return questions


def common_prose(notebooks: list[list[Document]]) -> Block:
    """The lines that most of them share, which are taken to be the handout."""
    counts = Counter(line for documents in notebooks for line in dict.fromkeys(_prose_lines(documents)))
    return Block(
        "markdown", "\n".join(line for line, count in counts.items() if count > 1 and 2 * count >= len(notebooks))
    )


def manual_answers(documents: list[Document], prompts: dict[str, str], handout: list[Block]) -> dict[str, Writing]:
    sections = list(_sections(documents))
    known = {line for block in (*handout, *(b for s in sections for b in s.blocks)) for line in block.text.split("\n")}
    own = "\n\n".join(line for line in _prose_lines(documents) if line not in known and line not in _PLACEHOLDERS)
    elsewhere = [Block("markdown", own)] if own else []
    # `grader.export` adds a PDF of the notebook itself.
    stems = {PurePosixPath(document.name).stem for document in documents if document.blocks}
    attachments = [d.stored for d in documents if d.stored and PurePosixPath(d.name).stem not in stems]

    def answer(position: int, prompt: str) -> Writing:
        same = [section for section in sections if section.prompt == prompt]
        if len(sections) == len(prompts) and (len(same) != 1 or sections[position] in same):
            same = [sections[position]]
        same = same or [section for section in sections if _name(section.prompt) == (_name(prompt) or None)]
        if not same:  # its tags are gone
            return Writing([], attachments, [Block("markdown", "\n\n".join(_prose_lines(documents)))])
        given = {*prompt.split("\n"), *_PLACEHOLDERS} - {""}
        blocks = []
        for block in (block for section in same for block in section.blocks):
            if block.is_locked or block.text.strip() in given or block.text.split("\n")[0] in given - {"..."}:
                block = Block(block.kind, "\n".join(line for line in block.text.split("\n") if line not in given))
            if text := block.text.replace(_PLACEHOLDERS[0], "").strip("\n").rstrip():
                blocks.append(Block(block.kind, text, block.is_output))
        return Writing(blocks, attachments, elsewhere)

    return {id: answer(position, prompt) for position, (id, prompt) in enumerate(prompts.items())}


def _prose_lines(documents: list[Document]) -> Iterator[str]:
    blocks = (block for document in documents if document.form == "notebook" for block in document.blocks)
    texts = (_TAG.sub("", block.text) for block in blocks if block.kind == "markdown" and not block.is_output)
    return (line for text in texts for line in text.split("\n") if line.strip())


def _sections(documents: list[Document]) -> Iterator[_Section]:
    for document in documents:
        found: list[list[Block]] = []
        is_open = False
        for block in document.blocks:
            parts = _TAG.split(block.text) if block.kind == "markdown" and not block.is_output else [block.text]
            for tag, text in zip(["", *parts[1::2]], parts[::2], strict=True):
                if tag and (is_open := tag == "BEGIN"):
                    found.append([])
                if is_open and text.strip():
                    found[-1].append(Block(block.kind, text.strip("\n"), block.is_output, block.is_locked or bool(tag)))
        for blocks in found:
            asked = itertools.takewhile(lambda block: block.is_locked, blocks)
            yield _Section("\n\n".join(block.text for block in asked), blocks)
        if found:
            return  # any other notebook is a copy


def _name(prompt: str) -> str:
    found = _NUMBER.search(prompt[:200])
    return f"q{found[1].lower().replace('.', '_')}" if found else ""
