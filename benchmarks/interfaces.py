"""Times what speed.py does not: nbgrader's courses, notebooks whose own work dominates, and a class with images.

python benchmarks/interfaces.py [PART ...] [--nbgrader PATH]
"""

import argparse
import base64
import csv
import io
import json
import os
import random
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psutil
from classes import make_class
from matplotlib.figure import Figure
from otter_courses import LIGHT, MODELS, write_nbgrader_course
from speed import OURS, ROOT, WORKERS, Row, check_out, grade, main, otter_run, peer, timed, typical, with_memory


def nbgrader(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    write_nbgrader_course(LIGHT, folder, 200)
    source, submitted = folder / "source" / LIGHT.name, folder / "submitted"
    yield "One nbgrader notebook, cold", typical(lambda: grade(source, submitted / "student00000")[0]), "", None
    seconds, scores = sorted((grade(source, submitted) for _ in range(3)), key=lambda run: run[0])[1]
    theirs = autograde(options.nbgrader, folder, scores) if options.nbgrader else None
    yield "200 light nbgrader notebooks", seconds, "nbgrader autograde" if theirs else "", theirs


def autograde(program: Path, folder: Path, ours: dict[str, float], size: int = 10) -> float:
    """Each worker gets a course of its own, since a course's database takes one writer. Start-up is not counted."""
    os.environ["PATH"] += f"{os.pathsep}{program.parent}"  # it runs alembic by name
    roots = [folder / f"nbgrader{worker}" for worker in range(WORKERS)]
    for root in roots:
        write_nbgrader_course(LIGHT, root, size)
        timed(program, "generate_assignment", LIGHT.name, cwd=root)
    with ThreadPoolExecutor(WORKERS) as pool:
        seconds = max(pool.map(lambda root: timed(program, "autograde", LIGHT.name, cwd=root), roots))
    start_up = timed(program, "export", cwd=roots[0])
    with open(roots[0] / "grades.csv") as file:
        assert [float(row["score"]) == ours[row["student_id"]] for row in csv.DictReader(file)] == [True] * size
    return (seconds - start_up) * len(ours) / (size * WORKERS)


def models(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    bundle, notebooks = MODELS.build(folder / "course"), MODELS.write_class(folder / "class", 12)
    ours, theirs = (lambda: grade(bundle, notebooks[0])), (lambda: otter_run(bundle, notebooks[0]))
    cpu = typical(lambda: busy(ours), 3), typical(lambda: busy(theirs), 3)
    yield "One modelling notebook, cold, in CPU time", cpu[0], "otter run", cpu[1]
    seconds, scores = grade(bundle, folder / "class")
    with ThreadPoolExecutor(WORKERS) as pool:
        yield "12 modelling notebooks", seconds, "otter run", peer(pool, otter_run, bundle, notebooks[:4], scores)


def busy(work: Callable[[], object]) -> float:
    """The whole machine's CPU time, since neither grader waits for all of its processes."""
    before = psutil.cpu_times()
    work()
    after = psutil.cpu_times()
    return after.user + after.system - before.user - before.system


def master(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    bundle, _ = LIGHT.build(folder / "course"), LIGHT.write_class(folder / "class", 20)
    notebook = folder / "course" / f"{LIGHT.name}.ipynb"
    ours, from_zip = (typical(lambda path=path: grade(path, folder / "class")[0], 3) for path in (notebook, bundle))
    yield "20 light notebooks, from the master", ours, "from the zip", from_zip


def images(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    """From a Canvas download to its import and its feedback zip."""
    write_nbgrader_course(LIGHT, folder, 20)
    source = folder / "source" / LIGHT.name
    (source / "light.ipynb").write_bytes(with_answer(source / "light.ipynb", "plt.plot(loss)", b""))
    for size in (1000, 10_000):
        download, roster = make_class(folder / str(size), "canvas", size, plotted([*folder.glob("submitted/*/*/*")]))
        out = folder / f"out{size}"
        command = [*OURS, "grade", source, download, "--roster", roster, "--out", out]
        seconds, megabytes = with_memory(command)
        report = (out / "report.html").stat().st_size / 1e6
        yield f"{size:,} notebooks, each with a plot ({megabytes:.0f} MB; report {report:.0f} MB)", seconds, "", None
        with open(out / "grades.csv", encoding="utf-8-sig") as file:
            ids = [row["student"] for row in csv.DictReader(file) if row["status"] != "missing"]
        (marks := folder / "marks.csv").write_text("student,plot\n" + "".join(f"{id},2\n" for id in ids))
        seconds, megabytes = with_memory([*command, "--marks", marks])
        with zipfile.ZipFile(out / "canvas_feedback.zip") as handed_back:
            assert len(handed_back.namelist()) == len(ids) == size
        yield f"Their marks from a table, the import and the hand-back ({megabytes:.0f} MB)", seconds, "", None


def plotted(works: list[Path]) -> Iterator[tuple[str, bytes]]:
    chance, figure, plot = random.Random(0), Figure(), io.BytesIO()
    figure.subplots().plot([chance.random() for _ in range(60)])
    figure.savefig(plot, format="png")
    for number in count():
        image = plot.getvalue() + chance.randbytes(8)  # no two are stored as one
        yield "light.ipynb", with_answer(chance.choice(works), f"loss_{number} = 1", image)


def with_answer(notebook: Path, code: str, image: bytes) -> bytes:
    book, marks = json.loads(notebook.read_bytes()), {"grade_id": "plot", "grade": True, "solution": True, "points": 2}
    output = {"output_type": "display_data", "data": {"image/png": base64.b64encode(image).decode()}}
    book["cells"].append({"cell_type": "code", "source": code, "metadata": {"nbgrader": marks}, "outputs": [output]})
    return json.dumps(book).encode()


def update(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    timed(*OURS, "init", folder / "new")
    yield "`update` of a current course", timed(*OURS, "update", cwd=folder / "new"), "", None
    earlier = check_out(options.against, folder / "earlier")
    timed(*OURS, "init", folder / "old", cwd=earlier)
    yield f"`update` of a course from {options.against}", timed(*OURS, "update", "--course", folder / "old"), "", None


def pytorch(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    solution = (ROOT / "reference/pytorch/solution.py").read_text()
    for size in (1, 20):
        (folder / str(size)).mkdir()
        for number in range(size):
            (folder / f"{size}/student{number}.py").write_text(f"{solution}\nscratch_{number} = 1\n")
        yield f"{size} solved `pytorch`", grade("pytorch", folder / str(size))[0], "", None


if __name__ == "__main__":
    main(__doc__, nbgrader, models, master, images, update, pytorch)
