"""Times the marking app in Chromium, and the files that follow it, on a class whose answers hold maths and plots.

Usage: python -m benchmarks.marking [STUDENTS]
"""

import base64
import io
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from playwright.sync_api import Page, sync_playwright

from autograder.files.course import Course
from autograder.source.answers import answer_cell
from benchmarks.classes import make_class

SLUG, QUESTION = "linear_regression", "step_size"
ANSWERS = 100
COMMAND = [sys.executable, "-m", "autograder"]

# From the key's own time stamp to the frame that shows the new page.
_TIMER = """() => {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  window.times = [];
  const painted = () => requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressed)));
  const changed = (changes) => changes.some((change) => change.target.id !== "status") && painted();
  new MutationObserver(changed).observe(document.body, { childList: true, subtree: true });
}"""


def notebooks() -> Iterator[tuple[str, bytes]]:
    """The blank notebook with an answer of its own. A third also have a plot."""
    master, chance = Course.bundled().master(SLUG), random.Random(0)
    blank, words = master.notebooks[0].read_text(), master.read(master.folder / "handout.md").split()
    words = [word for word in words if word.isalpha()]
    figure, plot = Figure(), io.BytesIO()
    figure.subplots().plot([chance.random() for _ in range(60)])
    figure.savefig(plot, format="png")
    while True:
        book = json.loads(blank)
        at = next(n for n, cell in enumerate(book["cells"]) if "".join(cell["source"]) == answer_cell(QUESTION))
        maths = rf"$$|1 - \eta c| < 1 \iff \eta < \frac{{2}}{{{chance.uniform(7, 9):.3f}}}$$"
        book["cells"][at]["source"] = f"**Answer ({QUESTION}):**\n\n{' '.join(chance.choices(words, k=120))}\n\n{maths}"
        if chance.random() < 1 / 3:
            image = base64.b64encode(plot.getvalue() + chance.randbytes(8)).decode()  # no two are stored as one
            output = {"output_type": "display_data", "data": {"image/png": image}}
            book["cells"].insert(at + 1, {"cell_type": "code", "source": "plt.plot(loss)", "outputs": [output]})
        yield f"{SLUG}.ipynb", json.dumps(book).encode()


def timed(label: str, *arguments: object) -> None:
    start = time.perf_counter()
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    print(f"{label}: {time.perf_counter() - start:.1f} s", flush=True)


def mark(page: Page, grades: Path) -> None:
    page.evaluate(_TIMER)
    for count, key in enumerate(["2", "Enter"] * ANSWERS, 1):
        page.keyboard.press(key)
        page.wait_for_function("(count) => times.length === count", arg=count)
        page.wait_for_timeout(100)
    times = page.evaluate("times")
    for label, each in (("Saving a mark", times[::2]), ("Showing the next answer", times[1::2])):
        print(f"{label}: median {statistics.median(each):.0f} ms, ", end="")
        print(f"95th percentile {statistics.quantiles(each, n=20)[-1]:.0f} ms, worst {max(each):.0f} ms")
    page.wait_for_selector("text=Files are up to date.", timeout=600_000)
    before, start = grades.read_bytes(), time.perf_counter()
    page.keyboard.press("2")
    while grades.read_bytes() == before:
        time.sleep(0.02)
    print(f"grades.csv follows a mark in {time.perf_counter() - start:.1f} s", end="")
    page.wait_for_selector("text=Files are up to date.", timeout=600_000)
    print(f", and every file in {time.perf_counter() - start:.1f} s")


def main(size: int, folder: Path) -> None:
    download, roster = make_class(folder, "canvas", size, notebooks())
    grade = ["grade", SLUG, download, "--roster", roster, "--out", folder / "results"]
    timed(f"Grading {size:,} notebooks", *grade)
    timed("Grading them again", *grade)
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "mark", folder / "results", "--no-browser"], stdout=subprocess.PIPE) as server:
        try:
            address = [server.stdout.readline().decode().strip() for _ in range(2)][1]
            print(f"Starting the app: {time.perf_counter() - start:.1f} s")
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(address)
                page.fill("[name=name]", "benchmark")
                page.keyboard.press("Enter")
                page.click("a.main")
                page.wait_for_selector("#answer")
                mark(page, folder / "results/grades.csv")
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(int(sys.argv[1]) if sys.argv[1:] else 2000, Path(name))
