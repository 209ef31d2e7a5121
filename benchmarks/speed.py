"""Times every interface, beside otter and an earlier commit where they do the same job.

python benchmarks/speed.py [PART ...] [--slug SLUG] [--against COMMIT]

Submissions are distinct, the result cache is empty, confinement is on, and the scores must agree. A peer gets as many
workers as we do. It is timed on a sample, which is scaled up, since its time for a submission does not vary with
the size of the class.
"""

import argparse
import csv
import dataclasses
import io
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from classes import distinct_works, make_class, with_own_line
from otter_courses import LIGHT, PLOTS

from autograder.demo import sample_class
from autograder.export.templates import Templates
from autograder.files.course import Course, Master
from autograder.files.notebooks import write_cells
from autograder.marking.course_marker import CourseMarker
from autograder.marking.recorder import uses_torch
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import cores

ROOT = Path(__file__).resolve().parents[1]
BANK = Course.bundled()
CLASS = 40
WORKERS = cores()
OURS = [sys.executable, "-m", "autograder"]
OTTER = [sys.executable, "-m", "otter"]

Row = tuple[str, float, str, float | None]
"""The work, our seconds, what they are compared with, and its seconds."""


def timed(*command: object, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    run = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True, check=False)
    assert run.returncode == 0, f"{command} failed:\n{run.stdout[-2000:]}{run.stderr[-2000:]}"
    return time.perf_counter() - start


def typical(measure: Callable[[], float], times: int = 5) -> float:
    measure()  # fills the bytecode and file caches
    return statistics.median(measure() for _ in range(times))


def grade(master: object, work: Path, *options: object, cwd: Path | None = None) -> tuple[float, dict[str, float]]:
    with tempfile.TemporaryDirectory() as out:
        seconds = timed(*OURS, "grade", master, work, "--out", out, *options, cwd=cwd)
        with open(Path(out, "grades.csv"), encoding="utf-8-sig") as file:
            return seconds, {row["student"]: float(row["score"]) for row in csv.DictReader(file)}


def otter_run(bundle: Path, notebook: Path) -> float:
    with tempfile.TemporaryDirectory() as out:
        timed(*OTTER, "run", "-a", bundle, "-o", out, notebook)
        results = json.loads(Path(out, "results.json").read_text())
    return sum(test.get("score", 0) for test in results["tests"])


def otter_api(bundle: Path, notebook: Path) -> float:
    from otter.api import grade_submission

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # each kernel prints a warning
    return grade_submission(str(notebook), str(bundle), quiet=True).total


def peer(pool, score, bundle: Path, sample: Sequence[Path], ours: dict[str, float]) -> float:
    """The peer's seconds for the whole class."""
    start = time.perf_counter()
    theirs = list(pool.map(score, [bundle] * len(sample), sample))
    seconds = time.perf_counter() - start
    assert [round(s, 3) for s in theirs] == [round(ours[path.stem], 3) for path in sample], (theirs, ours)
    return seconds * len(ours) / len(sample)


def light(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    bundle, notebooks = LIGHT.build(folder / "course"), LIGHT.write_class(folder / "class", 200)
    cold = typical(lambda: grade(bundle, notebooks[0])[0])
    yield "One light notebook, cold", cold, "otter run", typical(lambda: clock(otter_run, bundle, notebooks[0]), 3)

    seconds, scores = sorted((grade(bundle, folder / "class") for _ in range(3)), key=lambda run: run[0])[1]
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        peer(pool, otter_api, bundle, notebooks[: 2 * WORKERS], scores)  # warms every process
        theirs = peer(pool, otter_api, bundle, notebooks[: 10 * WORKERS], scores)
    yield "200 light notebooks", seconds, "otter.api, warm", theirs


def plots(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    bundle, notebooks = PLOTS.build(folder / "course"), PLOTS.write_class(folder / "class", 40)
    seconds, scores = grade(bundle, folder / "class")
    with ThreadPoolExecutor(WORKERS) as pool:
        theirs = peer(pool, otter_run, bundle, notebooks[: 3 * WORKERS], scores)
    yield "40 plot-heavy notebooks", seconds, "otter run", theirs


def bank(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    for master in (master for master in BANK.masters(options.slug) if not uses_torch(master)):
        slug = master.slug
        timed(*OURS, "build", slug, "--out", folder)
        notebooks = write_class(folder / slug, distinct_works(solved(master), slug))
        seconds, scores = grade(slug, folder / slug)
        with ThreadPoolExecutor(WORKERS) as pool:
            theirs = peer(pool, otter_run, folder / f"{slug}-otter.zip", notebooks[:WORKERS], scores)
        yield f"{CLASS} solved `{slug}` notebooks", seconds, "otter run", theirs


def right(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    earlier = check_out(options.against, folder / "earlier")

    def row(master: Master) -> Row:
        slug = master.slug
        write_class(folder / slug, distinct_works(solved(master), slug))
        (seconds, scores), (theirs, their_scores) = (grade(slug, folder / slug, cwd=at) for at in (ROOT, earlier))
        assert scores == their_scores, (slug, scores, their_scores)
        return f"{CLASS} solved `{slug}` notebooks", seconds, options.against, theirs

    yield from with_total("All these solved notebooks", map(row, in_both(earlier, options.slug)))


def mixed(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    earlier = check_out(options.against, folder / "earlier")

    def row(master: Master) -> Row:
        slug = master.slug
        good, bad = judged_solutions(master)
        sources = list(islice(chain.from_iterable(zip(cycle(good), cycle(bad))), CLASS))
        works = ((f"{slug}.ipynb", with_own_line(".ipynb", s.notebook, n)) for n, s in enumerate(sources))
        names = [path.stem for path in write_class(folder / slug, works)]
        (seconds, scores), (theirs, their_scores) = (grade(slug, folder / slug, cwd=at) for at in (ROOT, earlier))
        for name, source in zip(names, sources, strict=True):
            assert scores[name] == source.score, (slug, name, scores[name], source.score)
            # Follow-through and further tests have changed what wrong work earns.
            assert source in bad or their_scores[name] == source.score, (slug, name, their_scores[name])
        return f"{CLASS} `{slug}` notebooks, half of them wrong", seconds, options.against, theirs

    yield from with_total("All these mixed classes", map(row, in_both(earlier, options.slug)))


def check_out(commit: str, folder: Path) -> Path:
    """That commit's engine and bank, with as much bytecode cached as ours has."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for checkout in (ROOT, folder):
        is_its_own = "import autograder, os; assert os.path.samefile(*autograder.__path__, 'autograder')"
        timed(sys.executable, "-c", is_its_own, cwd=checkout)
        timed(sys.executable, "-m", "compileall", "-q", "autograder", cwd=checkout)
        timed(*OURS, "list", cwd=checkout)
    return folder


def in_both(earlier: Path, slugs: list[str]) -> list[Master]:
    return [master for master in BANK.masters(slugs) if (earlier / "assignments" / master.slug).is_dir()]


def with_total(work: str, rows: Iterable[Row]) -> Iterator[Row]:
    ours, against, theirs = 0.0, "", 0.0
    for row in rows:
        ours, against, theirs = ours + row[1], row[2], theirs + (row[3] or 0)
        yield row
    yield work, ours, against, theirs


def write_class(folder: Path, works: Iterable[tuple[str, bytes]]) -> list[Path]:
    folder.mkdir()
    notebooks = [folder / f"student{number:02}.ipynb" for number in range(CLASS)]
    for path, (_, content) in zip(notebooks, works, strict=False):
        path.write_bytes(content)
    return notebooks


def solved(master: Master) -> dict[str, bytes]:
    templates = Templates(master, CourseMarker.record(master, lazily=True).recording)
    source = master.read(master.reference / "solution.py")
    return {f"{master.slug}.ipynb": write_cells(templates.solved_cells(source))}


class Judged(NamedTuple):
    notebook: bytes
    score: float


def judged_solutions(master: Master) -> tuple[list[Judged], list[Judged]]:
    """The bank's right solutions and the feedback benchmark's, and its wrong ones. Each is marked as if alone."""
    written = tomllib.loads((ROOT / f"benchmarks/feedback/solutions/{master.slug}.toml").read_text(encoding="utf-8"))
    sources = [written[name] for name in ("right", "other") if name in written]
    sources += [master.solution, *map(master.read, sorted(master.reference.glob("right/*.py")))]
    sources += [f"{written['right']}\n{entry['code']}" for entry in written["wrong"].values()]
    marker = CourseMarker.record(master, lazily=True)
    templates, good, bad = Templates(master, marker.recording), list[Judged](), list[Judged]()
    with Sandbox() as sandbox:
        for source in sources:
            notebook = write_cells(templates.solved_cells(source))
            alone = dataclasses.replace(marker, symptoms=None)  # hints change no score
            result = alone.mark(sandbox, marker.choose({f"{master.slug}.ipynb": notebook}))
            failures = (case.failure for question in result.questions for case in question.cases if case.failure)
            if not any(failure.kind == "limit" for failure in failures):  # it would time the limit, not the grader
                (good if result.passed else bad).append(Judged(notebook, result.score))
    return good, bad


def student(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    timed(*OURS, "build", "lasso", "--out", folder)
    with zipfile.ZipFile(folder / "lasso-student.zip") as archive:
        archive.extractall(folder)
    home = folder / "lasso"
    ((name, content),) = solved(BANK.master("lasso")).items()
    (home / name).write_bytes(content)
    with zipfile.ZipFile(LIGHT.build(folder / "course")) as archive:
        archive.extractall(folder / "light")
    (notebook,) = LIGHT.write_class(folder / "light", 1)
    theirs = typical(lambda: timed(*OTTER, "check", notebook.name, cwd=notebook.parent), 3)
    yield "`check` of solved `lasso`", typical(lambda: timed(*OURS, "check", cwd=home)), "otter check, light", theirs
    yield "`submit`", typical(lambda: timed(*OURS, "submit", cwd=home)), "", None

    command = [*OURS, "check", "--watch", "--json", "-q", "soft_threshold"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:

        def save_and_wait() -> None:
            (home / name).write_bytes((home / name).read_bytes() + b"\n")
            json.loads(watcher.stdout.readline())

        watcher.stdout.readline()
        time.sleep(0.5)
        rerun = typical(lambda: clock(save_and_wait))
        watcher.terminate()
    yield "`check --watch`, from saving to one question's result", rerun, "", None


def scale(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    bundle = LIGHT.build(folder / "course")
    for size in (1000, 10_000):
        works = (("light.ipynb", LIGHT.notebook(LIGHT.answers(n), "light.ipynb").encode()) for n in range(size))
        download, roster = make_class(folder / str(size), "canvas", size, works)
        command = [*OURS, "grade", bundle, download, "--roster", roster, "--out", folder / f"out{size}"]
        seconds, megabytes = with_memory(command)
        report = (folder / f"out{size}/report.html").stat().st_size / 1e6
        yield f"{size:,} light notebooks from Canvas ({megabytes:.0f} MB; report {report:.1f} MB)", seconds, "", None
        yield f"The same {size:,}, unchanged", timed(*command), "", None


def classes(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    master = BANK.master("knn")
    templates = Templates(master, CourseMarker.record(master).recording)
    samples = sample_class(master, templates, master.reference / "sample_class.toml")
    del samples["endless_loop.py"]  # it would time the limit, not the grader
    download, _ = make_class(folder / "few", "plain", 100, distinct_works(samples, "knn"))
    yield "100 mixed `knn` submissions", grade("knn", download)[0], "one worker", grade("knn", download, "-j", 1)[0]
    download, roster = make_class(folder / "many", "moodle", 1000, islice(distinct_works(samples, "knn"), 1000))
    command = [*OURS, "grade", "knn", download, "--roster", roster, "--out", folder / "out"]
    seconds, megabytes = with_memory(command)
    yield f"1,000 mixed `knn` submissions from Moodle ({megabytes:.0f} MB)", seconds, "", None
    yield "The same 1,000, unchanged", typical(lambda: timed(*command), 3), "", None


def commands(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    yield "`--help`", typical(lambda: timed(*OURS, "--help")), "", None
    yield "`list`", typical(lambda: timed(*OURS, "list"), 3), "", None
    yield "`demo`", timed(*OURS, "demo", "--out", folder / "demo"), "", None
    yield "`build` of the whole bank", timed(*OURS, "build", "--out", folder / "zips"), "", None
    yield "`verify` of the whole bank", timed(*OURS, "verify"), "", None


def clock(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def with_memory(command: list[object]) -> tuple[float, float]:
    """Seconds, and the peak MB of the whole process tree, with each shared page counted once."""
    start, peak = time.perf_counter(), 0
    grader = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    while psutil.wait_procs([grader], timeout=0.5)[1]:
        try:
            peak = max(peak, sum(p.memory_full_info().pss for p in (grader, *grader.children(recursive=True))))
        except psutil.Error:
            continue  # a worker ended meanwhile
    assert grader.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def main(summary: str, *every: Callable[[Path, argparse.Namespace], Iterator[Row]]) -> None:
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--slug", action="append", default=[], help="limits `bank`, `right` and `mixed` to this one")
    parser.add_argument("--against", default="ea509b0", metavar="COMMIT", help="for `right` and `mixed`")
    parser.add_argument("--nbgrader", type=Path, default=shutil.which("nbgrader"), help="from a separate environment")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # without cached bytecode, otter looks twice as slow as it is
    print("| Work | Ours | Against | Theirs | Ratio |\n|---|--:|---|--:|--:|")
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            for work, ours, against, theirs in parts[name](Path(folder), options):
                versus = f"{theirs:.1f} s | {theirs / ours:.2f}×" if theirs else "|"
                print(f"| {work} | {ours:.2f} s | {against} | {versus} |", flush=True)


if __name__ == "__main__":
    main(__doc__, light, plots, bank, right, mixed, student, scale, classes, commands)
