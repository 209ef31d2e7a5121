"""How often cost verdicts are right, how steady and how fast, beside the `big_o` package. See README.md."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import use_one_thread

use_one_thread()

import msgspec  # noqa: E402
from rich.console import Console  # noqa: E402

from autograder.files.course import Course, Master  # noqa: E402
from autograder.marking.course_marker import CourseMarker  # noqa: E402
from autograder.model.results import QuestionResult  # noqa: E402
from autograder.model.submission import Submission  # noqa: E402
from autograder.reports.terminal import plain, print_table  # noqa: E402
from autograder.sandbox.host import Sandbox  # noqa: E402

HERE = Path(__file__).parent


@dataclass
class Entry:
    """One solution on one cost question."""

    group: str
    slug: str
    name: str
    question: str
    label: float
    code: str
    shares: list[float | None] = field(default_factory=list)
    """The share of the points in each run, or None for no verdict."""
    messages: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    timed_shares: list[float] = field(default_factory=list)
    timed_seconds: list[float] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.group}/{self.slug}/{self.name}/{self.question}"

    @property
    def submission(self) -> Submission:
        return Submission(f"{self.slug}.py", {f"{self.slug}.py": self.code})


def read(path: Path) -> Iterator[Entry]:
    for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items():
        code = fields.pop("code")
        for question, label in fields.items():
            yield Entry(path.parent.name, path.stem.partition("-")[0], name, question, label, code)


def alone(marker: CourseMarker, question: str) -> CourseMarker:
    """Without the question that it needs, so that only the verdict is timed."""
    questions = [q for q in marker.recording.questions if q.id == question]
    return replace(marker, recording=msgspec.structs.replace(marker.recording, questions=questions))


def judge(entry: Entry, marker: CourseMarker, sandbox: Sandbox) -> None:
    started = time.perf_counter()
    (result,) = alone(marker, entry.question).mark(sandbox, entry.submission).questions
    entry.seconds.append(time.perf_counter() - started)
    undetermined = any(case.review for case in result.cases)
    entry.shares.append(None if undetermined else round(result.score / result.points, 3))
    entry.messages.append(explain(result))


def explain(result: QuestionResult) -> str:
    failure = result.first_failed and result.first_failed.failure
    return next((case.review for case in result.cases if case.review), failure.message if failure else "")


@contextlib.contextmanager
def load(processes: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def judge_all(master: Master, entries: list[Entry], repeat: int, by_clock: bool) -> None:
    """In one sandbox, as one class is graded."""
    marker = CourseMarker.record(master)
    with Sandbox() as sandbox:
        for entry in entries:  # this also warms the libraries, as a class's first submissions do
            needs = next(q.needs for q in marker.recording.questions if q.id == entry.question)
            (result,) = alone(marker, needs).mark(sandbox, entry.submission).questions
            if not result.passed:
                sys.exit(f"{entry.id} is not a right answer to {needs}: {explain(result)}")
        with load((os.cpu_count() or 2) if repeat > 1 else 0):
            for entry in entries * repeat:
                judge(entry, marker, sandbox)
                if by_clock and entry.question.endswith("_time"):
                    from by_clock import share_by_clock

                    started = time.perf_counter()
                    entry.timed_shares.append(share_by_clock(master, marker, entry.question, entry.code))
                    entry.timed_seconds.append(time.perf_counter() - started)


def row(title: str, entries: list[Entry], by_clock: bool = False) -> list[str]:
    runs = [(entry.label, entry.timed_shares if by_clock else entry.shares) for entry in entries]
    seconds = [s for entry in entries for s in (entry.timed_seconds if by_clock else entry.seconds)]
    verdicts = [(label, share) for label, shares in runs for share in shares]
    return [
        title,
        str(len({entry.id.rpartition("/")[0] for entry in entries})),
        str(len(entries)),
        f"{statistics.mean(share == label for label, share in verdicts):.1%}",
        str(sum(label == 1 and any(share not in (1, None) for share in shares) for label, shares in runs)),
        f"{statistics.mean(share is None for _, share in verdicts):.1%}",
        str(sum(len(set(shares)) > 1 for _, shares in runs)) if len(verdicts) > len(runs) else "",
        f"{1000 * statistics.median(seconds):.0f}",
    ]


def report(entries: list[Entry], verbose: bool) -> None:
    console = Console(width=120)
    for entry in entries:
        if verbose or set(entry.shares) != {entry.label}:
            found = " or ".join("undetermined" if s is None else f"{s:g}" for s in dict.fromkeys(entry.shares))
            line = f"{entry.id}: labelled {entry.label:g}, got {found} in {1000 * entry.seconds[0]:.0f} ms."
            console.print(plain(f"{line} {entry.messages[0]}"), soft_wrap=True)
    groups = dict.fromkeys(entry.group for entry in entries)
    rows = [row(group, [entry for entry in entries if entry.group == group]) for group in groups]
    rows += [row("all", entries)] * (len(groups) > 1)
    if timed := [entry for entry in entries if entry.timed_shares]:
        rows += [row("time only", timed), row("time only, by big_o", timed, by_clock=True)]
    headers = ["Set", "Solutions", "Verdicts", "Right", "Right ones failed", "Undetermined", "Changed", "Median ms"]
    print_table(console, headers, rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(HERE.glob("*/*.toml"), reverse=True))
    parser.add_argument("--course", type=Path, default=HERE.parents[1])
    parser.add_argument("--repeat", type=int, default=1, help="judge this many times, with every core kept busy")
    parser.add_argument("--dump", type=Path, help="write the verdicts as JSON, to compare between Pythons")
    parser.add_argument("--no-big-o", action="store_true")
    parser.add_argument("-k", default="", help="only solutions whose id holds this text")
    parser.add_argument("-v", action="store_true", help="list every verdict, not only the misjudged")
    options = parser.parse_args()

    course = Course.find(options.course)
    entries = [entry for path in options.files for entry in read(path) if options.k in entry.id]
    if not entries:
        parser.error("no solution matches")
    for slug in dict.fromkeys(entry.slug for entry in entries):
        own = [entry for entry in entries if entry.slug == slug]
        judge_all(course.master(slug), own, options.repeat, by_clock=not options.no_big_o)
    report(entries, options.v)
    if options.dump:
        options.dump.write_text(json.dumps({entry.id: entry.shares[0] for entry in entries}, indent=1) + "\n")
    return int(any(len(set(e.shares)) > 1 or (e.label == 1 and e.shares[0] not in (1, None)) for e in entries))


if __name__ == "__main__":
    sys.exit(main())
