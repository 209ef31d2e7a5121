"""A course's requirements: how they are read, what a difference costs, and `--install`."""

import sys
import zipfile

import pytest
from otter_support import bundle, cells, mark, true
from support import autograder, grades

from autograder.foreign.otter.marker import OtterMarker
from autograder.foreign.requirements import read_requirements

TESTS = {"q1": true("q1", "len(both) == 2")}
OLD_PANDAS = "import pandas as pd\none = pd.DataFrame({'a': [1]})\nboth = one.append(one)"


def conda(*entries):
    return {"environment.yml": f"dependencies: {list(entries)}"}


@pytest.mark.parametrize(
    ("entry", "line"),
    [
        ("pandas=1.5.3", "pandas==1.5.3.*"),
        ("pandas 1.5.*", "pandas==1.5.*"),
        ("conda-forge::pandas==1.5.3=py39h2ad29b5_1", "pandas==1.5.3"),
        ("pandas >=1.5,<2", "pandas<2,>=1.5"),
        ("pytorch", "torch"),
        ("Scikit_Learn", "scikit-learn"),
        ("libxml2=2.9", None),
        ("expat=2.5.0=hcb278e6_1", None),
        ("nb_conda_kernels", None),
        ({"pip": ["sklearn==0.0"]}, "scikit-learn"),
        ({"pip": ["absent; os_name == 'none'", "otter-grader[grading]==5.5", "-r requirements.txt"]}, None),
        ({"pip": ["tqdm==4.1 --hash=sha256:00  # a bar"]}, "tqdm==4.1"),
    ],
)
def test_an_entry_in_pips_terms(entry, line):
    found = read_requirements(conda(entry)["environment.yml"], "")
    assert [*map(str, found.packages)] == ([line] if line else [])


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ({"requirements.txt": "numpy==1.0"}, "asks for numpy==1.0, but"),
        (conda("pandas=1.5.3"), "asks for pandas==1.5.3, but"),
        (conda("python=3.7"), "asks for Python 3.7"),
        (conda("matplotlib-base", "pandoc"), "not checked: pandoc."),
        ({"requirements.txt": "-r more.txt"}, "not checked: -r more.txt."),
        ({"requirements.txt": "datascience\nsklearn\ngspread\nnot-here>=2"}, "Not installed: not-here>=2."),
    ],
)
def test_a_difference_is_named(tmp_path, extra, words):
    (notice,) = OtterMarker(bundle(tmp_path, TESTS, extra=extra)).assignment.notices
    assert words in notice


@pytest.mark.parametrize(
    ("importers", "files", "tests", "stops"),
    [
        ("", {}, TESTS, False),
        ("", {"unused.py": "import not_here"}, TESTS, False),
        ("a", {}, TESTS, False),
        ("ab", {}, TESTS, True),
        ("", {"tools.py": "import not_here.deep"}, {"q1": "import tools\n" + TESTS["q1"]}, True),
    ],
)
def test_a_missing_package_stops_the_run_only_if_the_work_needs_it(tmp_path, write, importers, files, tests, stops):
    write({f"class/{id}.py": "import not_here\n" * (id in importers) + "both = 1, 2" for id in "abc"})
    zip_path = bundle(tmp_path, tests, files, {"requirements.txt": "not-here>=2"})
    done = autograder("grade", zip_path, tmp_path / "class", "--out", tmp_path / "out")
    if stops:
        assert done.returncode == 2 and "add --install, or run: pip install 'not-here>=2'" in done.stderr
    else:
        statuses = {id: row["status"] for id, row in grades(tmp_path / "out").items()}
        assert statuses == {id: "needs_review" if id in importers else "ok" for id in "abc"}


@pytest.mark.parametrize(
    ("extra", "code", "is_flagged"),
    [
        (conda("pandas=1.5.3"), OLD_PANDAS, True),
        ({}, OLD_PANDAS, True),
        ({}, "import numpy as np\nboth = np.zeros(2, np.float)", True),
        (conda("pandas=1.5.3"), "import pandas as pd\nboth = pd.DataFrame({'a': ['x'], 'b': [1]}).corr()", True),
        (conda("python=3.39"), "both = 1 <> 2", True),
        ({}, "import pandas as pd\nboth = pd.DataFrame({'a': ['x'], 'b': [1]}).corr()", False),
        (conda("pandas=1.5.3"), "import pandas as pd\nboth = ...", False),
        (conda("pandas=1.5.3"), "import pandas as pd\nboth = [1]", False),
        (conda("pandas=1.5.3"), "import pandas as pd\nboth = bith", False),
        (conda("pandas=1.5.3"), "both = int('x')", False),
    ],
)
def test_points_lost_to_another_version_need_review(sandbox, tmp_path, extra, code, is_flagged):
    result = mark(sandbox, bundle(tmp_path, TESTS, extra=extra), cells(code))
    assert (result.score, len(result.review)) == (0, is_flagged)


def wheel(folder, name, version):
    folder.mkdir(exist_ok=True)
    about = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = {version!r}")
        archive.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{about}/RECORD", "")


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda zip_path, *more: autograder("grade", zip_path, tmp_path / "class", "--out", tmp_path / "out", *more)


@pytest.mark.installs
def test_install_builds_once_confines_and_says_what_it_could_not(tmp_path, write, monkeypatch, install):
    for name, version in (("course_tools", "1.0"), ("course_tools", "2.0"), ("near", "1.5"), ("near", "2.0")):
        wheel(tmp_path / "wheels", name, version)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    lines = f"--find-links {tmp_path / 'wheels'}\ncourse-tools==1.0\nnear==1.1"
    tests = {
        "pin": "import course_tools\n" + true("pin", "course_tools.VERSION == '1.0'"),
        "near": true("near", "near.VERSION == '1.5'"),
        "confined": true("confined", "denied == 2"),
    }
    attempts = f"lambda: open({str(tmp_path / 'autograder.zip')!r}), lambda: open(near.__file__, 'a')"
    spy = f"denied = 0\nfor attempt in {attempts}:\n    try: attempt()\n    except PermissionError: denied += 1"
    write({"class/a.py": f"import course_tools, near\n{spy}"})
    zip_path = bundle(tmp_path, tests, extra={"requirements.txt": lines} | conda("python=3.7", "pandoc"))
    first = install(zip_path, "--install")
    assert grades(tmp_path / "out")["a"]["score"] == "3", first.stdout + first.stderr
    for words in ("could not install near==1.1", "but 1.5 is installed", "not installed: pandoc", "Python 3.7"):
        assert words in first.stdout
    write({"class/b.py": "import course_tools"})
    again = install(zip_path)
    assert "Installing" in first.stderr and not again.stderr and "As in the last run: --install" in again.stdout
    assert grades(tmp_path / "out")["b"]["pin"] == "1"
    assert install(zip_path, "--forget", "install").returncode == 2


@pytest.mark.installs
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="pandas 1.5 has no wheel for this Python")
def test_install_runs_an_old_pandas(tmp_path, write, install):
    write({"class/a.ipynb": cells(OLD_PANDAS)})
    done = install(bundle(tmp_path, TESTS, extra=conda("pandas=1.5.3")), "--install")
    row = grades(tmp_path / "out")["a"]
    assert (row["status"], row["score"]) == ("ok", "1") and "asks for" not in done.stdout and "fail" not in done.stdout
