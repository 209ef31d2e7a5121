"""Measures follow-through and diagnosis on model-labelled solutions. See README.md."""

import argparse
import ast
import hashlib
import random
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder import use_one_thread

use_one_thread()

from autograder.authoring.bench import Bench  # noqa: E402
from autograder.authoring.mutants import mutants  # noqa: E402
from autograder.files.course import Course  # noqa: E402
from autograder.marking.course_marker import CourseMarker  # noqa: E402
from autograder.marking.follow_through import own_names  # noqa: E402
from autograder.model.results import Result  # noqa: E402
from autograder.reports.feedback import account  # noqa: E402
from autograder.sandbox.host import Sandbox  # noqa: E402

HERE = Path(__file__).parent
MUTANTS_OF_EACH = 3
LEAST_NAMED, MOST_MISLED = 0.80, 0.02


def mark(bench: Bench, code: str, sandbox: Sandbox) -> Result:
    return bench.mark(sandbox, {f"{bench.master.slug}.py": code.encode()}).for_student()


def planted(right: str, names: list[str]) -> Iterator[tuple[str, str, str]]:
    """For each graded function: a crash, and a seeded sample of its mutants. Each with its name, fault and code."""
    every = mutants(right, names)
    for name in names:
        tree = ast.parse(right)
        for node in (node for node in tree.body if getattr(node, "name", "") == name):
            *_, last = (part for part in (node, *getattr(node, "body", ())) if isinstance(part, ast.FunctionDef))
            last.body.insert(0, ast.parse("1 / 0").body[0])
            yield name, "a crash", ast.unparse(tree)
        own = [mutant for mutant in every if mutant.function.partition(".")[0] == name]
        for mutant in random.Random(name).sample(own, min(len(own), MUTANTS_OF_EACH)):
            yield name, mutant.now, mutant.source


def losses_beyond(name: str, bench: Bench, result: Result) -> list[str]:
    """The questions that lose points, other than this function's own."""
    own = {question.id for question in bench.questions if own_names(question, bench.marker.recording) == [name]}
    return [question.id for question in result.questions if question.id not in own and not question.passed]


def marks(bench: Bench, solutions: dict, totals: Counter[str]) -> None:
    work = {name: ("", solutions[name]) for name in ("right", "other") if name in solutions}
    work |= {name: (e["question"], f"{solutions['right']}\n{e['code']}") for name, e in solutions["wrong"].items()}
    jobs = [partial(bench.mark, files={f"{bench.master.slug}.py": code.encode()}) for _, code in work.values()]
    for (name, (faulty, _)), result in zip(work.items(), bench.run(jobs), strict=True):
        problems = [f"loses points in {id}" for id in losses_beyond(faulty, bench, result)] + result.review
        problems += ["earns everything"] if faulty and result.score == result.points else []
        totals["misjudged" if problems else "wrong" if faulty else "right"] += 1
        if problems:
            print(f"{bench.master.slug}-{name}: {'; '.join(problems)}", flush=True)


def follow_through(bench: Bench, right: str, totals: Counter[str]) -> None:
    recording, slug = bench.marker.recording, bench.master.slug
    faults = list(planted(right, [name for name in recording.names if name not in recording.variables]))
    clean, *results = bench.run([partial(mark, bench, code) for code in (right, *(code for *_, code in faults))])
    if not clean.passed:
        sys.exit(f"{slug}: the right solution loses points.")
    for (name, fault, _), result in zip(faults, results, strict=True):
        if result.passed:
            totals["harmless"] += 1
            continue
        others = losses_beyond(name, bench, result)
        totals["faults"] += 1
        totals["carried"] += any(question.given for question in result.questions)
        totals["spread"] += bool(others)
        if others:
            print(f"{slug}: `{fault}` in {name} also costs {', '.join(others)}", flush=True)


def diagnosis(bench: Bench, solutions: dict, verdicts: dict, totals: Counter[str]) -> Iterator[str]:
    """Gives what a judge needs of each solution whose feedback has not been judged."""
    wrong = solutions.get("wrong", {})
    results = bench.run([partial(mark, bench, f"{solutions['right']}\n{entry['code']}") for entry in wrong.values()])
    for (name, entry), result in zip(wrong.items(), results, strict=True):
        failed = [question for question in result.questions if not question.passed]
        advice = [(c.failure.kind, c.hint, c.clues) for q in failed for c, *_ in q.failures() if c.failure]
        key, digest = f"{bench.master.slug}-{name}", hashlib.sha256(ascii(advice).encode()).hexdigest()[:8]
        judged = verdicts.get(key, {})
        verdict = "not caught" if not failed else judged["verdict"] if judged.get("digest") == digest else "not judged"
        totals[verdict] += 1
        if verdict == "not judged":
            feedback = "\n".join(line for question in failed for line in (f"{question.id}:", *account(question)))
            yield f"## {key}, digest {digest}\n\nFault: {entry['fault']}\n\n{entry['code']}\n{feedback}\n"
        elif verdict != "named":
            print(f"{key}: {verdict}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["marks", "follow-through", "diagnosis"])
    parser.add_argument("slugs", nargs="*")
    parser.add_argument("--unjudged", type=Path, help="a file for the feedback that has no verdict yet")
    options = parser.parse_args()
    verdicts = tomllib.loads((HERE / "verdicts.toml").read_text(encoding="utf-8"))
    totals, unjudged = Counter[str](), list[str]()
    for master in Course.bundled().masters(options.slugs):
        if (path := HERE / "solutions" / f"{master.slug}.toml").exists():
            bench, solutions = Bench(master, CourseMarker.record(master)), tomllib.loads(path.read_text("utf-8"))
            if options.part == "diagnosis":
                unjudged += diagnosis(bench, solutions, verdicts, totals)
            elif options.part == "marks":
                marks(bench, solutions, totals)
            else:
                follow_through(bench, solutions["right"], totals)
    print(", ".join(f"{name}: {count}" for name, count in totals.items()))
    if options.unjudged:
        options.unjudged.write_text("\n".join(unjudged), encoding="utf-8")
    if options.part != "diagnosis":
        return int(totals["spread"] + totals["misjudged"] > 0)
    return int(totals["named"] < LEAST_NAMED * totals.total() or totals["misled"] > MOST_MISLED * totals.total())


if __name__ == "__main__":
    sys.exit(main())
