"""What markers get of an assignment: its prompts, model answers, rubrics and right solutions."""

import re

from msgspec import Struct
from msgspec.structs import replace

from autograder.export.removal import PROMPT_START
from autograder.export.templates import Templates
from autograder.files.course import Master, read_text, read_toml
from autograder.files.supplies import linked_files
from autograder.marking.recording import Recording
from autograder.model.errors import UserError, suggest
from autograder.model.writing import Block, Brief, Rubric, RubricItem, WrittenQuestion
from autograder.reports.handout import with_images
from autograder.source.answers import AnswerFinder
from autograder.source.documents import read_documents


class _Shipped(Struct, forbid_unknown_fields=True):
    """One table of rubric.toml."""

    answer: str = ""
    items: list[RubricItem] = []
    from_zero: bool = False


def read_brief(master: Master, recording: Recording) -> Brief:
    others = sorted(master.reference.glob("right/**/*.py"))
    solutions = {name: source for name, source in master.sources.items() if source}
    solutions |= {path.relative_to(master.reference).as_posix(): read_text(path) for path in others}
    written, shipped = master.settings.written, _read_rubrics(master)
    if not written:
        return Brief(solutions=solutions)
    template = _template(master, recording)
    prompts = {id: template[cell].text for cell, id in AnswerFinder(written, template, recording.names).prompts.items()}
    questions, figures = {}, linked_files(master)
    for id in written:
        prompt, own = prompts.get(id, ""), shipped.get(id, _Shipped())
        start = max((found.start() for found in PROMPT_START.finditer(prompt)), default=0)
        items = [replace(item, id=number, comment=_unwrapped(item.comment)) for number, item in enumerate(own.items, 1)]
        questions[id] = WrittenQuestion(
            with_images(prompt[start:], figures), own.answer.strip(), Rubric(items, own.from_zero)
        )
    return Brief(questions, template, solutions)


def _template(master: Master, recording: Recording) -> list[Block]:
    """The notebook that was handed out, or else the one that `build` would write."""
    path = master.templates / f"{master.slug}.ipynb"
    content = path.read_bytes() if path.exists() else Templates(master, recording).files()[path.name]
    return [block for document in read_documents({path.name: content})[0] for block in document.blocks]


def _read_rubrics(master: Master) -> dict[str, _Shipped]:
    path, written = master.rubric, master.settings.listed_written
    shipped = read_toml(path, dict[str, _Shipped]) if path.exists() else {}
    for id, question in shipped.items():
        if id not in written:
            raise UserError(f"{path} has a rubric for '{id}', which is no written question", suggest(id, written))
        points = [item.points for item in question.items]
        if not question.from_zero and any(points) and min(points) >= 0:
            fix = f"make them deductions, or add `from_zero = true` under [{id}]."
            raise UserError(f"The items of '{id}' in {path} only add to a mark that starts at full points", fix)
    return shipped


def _unwrapped(comment: str) -> str:
    return re.sub(r"(?<!\n)\n(?!\n)", " ", comment.strip())
