"""Times a student's `check` on right and wrong solutions, beside another checkout's. See README.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def unpacked(checkout: Path, slug: str, into: Path) -> Path:
    command = [sys.executable, "-m", "autograder", "build", slug, "--out", str(into)]
    subprocess.run(command, cwd=checkout, check=True, capture_output=True)
    with zipfile.ZipFile(into / f"{slug}-student.zip") as archive:
        archive.extractall(into)
    return into / slug


def ratio(folders: list[Path], code: str, repeats: int) -> float:
    """Of the best times, taken in turn."""
    times: dict[Path, list[float]] = {folder: [] for folder in folders}
    for folder in folders * repeats:
        (folder / f"{folder.name}.py").write_text(code, encoding="utf-8")
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "autograder", "check"], cwd=folder, env=ENVIRONMENT, capture_output=True)
        times[folder].append(time.perf_counter() - started)
    ours, theirs = map(min, times.values())
    return ours / theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("slugs", nargs="+")
    options = parser.parse_args()
    for slug in options.slugs:
        solutions = tomllib.loads((HERE / "solutions" / f"{slug}.toml").read_text(encoding="utf-8"))
        with tempfile.TemporaryDirectory() as name:
            checkouts = {"ours": HERE.parents[1], "theirs": options.other}
            folders = [unpacked(checkout, slug, Path(name, side)) for side, checkout in checkouts.items()]
            passing = ratio(folders, solutions["right"], 15)
            failing = [ratio(folders, f"{solutions['right']}\n{e['code']}", 2) for e in solutions["wrong"].values()]
        print(
            f"{slug}: passing {passing:.2f}×, failing {statistics.median(failing):.2f}×, at worst {max(failing):.2f}×"
        )


if __name__ == "__main__":
    main()
