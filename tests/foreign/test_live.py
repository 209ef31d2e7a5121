"""Our verdicts beside those of the real otter. A live run is slow, so each notebook holds many questions."""

import io
import json
import tarfile

import pandas as pd
import pytest
from otter_support import GRADER, bundle, cells, courses, live, live_verdicts, mark, ok, raising, true, verdicts
from support import autograder, grades, scores

from autograder.files.archives import write_zip
from autograder.foreign.otter.marker import OtterMarker


def compare(sandbox, zip_path, name, content):
    submission = zip_path.parent / name
    submission.write_bytes(content.encode() if isinstance(content, str) else content)
    result = mark(sandbox, zip_path, submission)
    theirs, document = live(zip_path, submission)
    assert verdicts(result) == live_verdicts(theirs), result.notes
    ours = json.loads(OtterMarker(zip_path).results_json(result.for_student()))
    assert outline(ours) == outline(document)
    assert result.score == pytest.approx(document.get("score", theirs.total), abs=1e-4)
    return result


def outline(document):
    for entry in (document, *document["tests"]):  # otter's own sums stray in their last digits
        entry.update({key: round(entry[key], 4) for key in ("score", "max_score") if key in entry})
    entries = {test["name"]: {key: test[key] for key in test if key != "output"} for test in document["tests"]}
    return entries, document["tests"][0]["name"], document.get("score"), document.get("stdout_visibility")


def failed(result):
    return {question.id for question in result.questions if not question.passed}


@pytest.mark.parametrize("ok_format", [True, False])
def test_a_course_from_otter_assign(tmp_path, ok_format):
    from otter.grade.utils import merge_scores_to_df

    course = courses.LIGHT
    zip_path = course.build(tmp_path / "course", ok_format)
    (folder := tmp_path / "class").mkdir()
    (folder / "mixed.ipynb").write_text(course.notebook(course.answers(1), "mixed.ipynb"))
    handout = (tmp_path / "course/dist/student/light.ipynb").read_bytes()
    export = {"light.ipynb": handout, ".OTTER_LOG": b"", "__zip_filename__": b"light.zip"}
    (folder / "exported.zip").write_bytes(write_zip(export))

    done = autograder("grade", zip_path, folder, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    everyone = []
    for path in sorted(folder.iterdir()):
        results, _ = live(zip_path, path)
        results.file = path.name
        everyone.append(results)
        row = grades(tmp_path / "out")[path.stem]
        assert row["status"] == "ok"
        assert {name: float(row[name]) for name in ("q1", "q2")} == {n: t.score for n, t in results.results.items()}
    assert [results.total for results in everyone] == [4, 3]
    theirs = pd.read_csv(io.StringIO(merge_scores_to_df(everyone).to_csv(index=False)))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/final_grades.csv"), theirs, check_dtype=False)


def test_a_plot_heavy_course_from_otter_assign(sandbox, tmp_path):
    course = courses.PLOTS
    result = compare(sandbox, course.build(tmp_path), "hw.ipynb", course.notebook(course.answers(2), "hw.ipynb"))
    assert (result.score, result.points, result.notes) == (7, 8, [])


def test_points_and_places(sandbox, tmp_path):
    def priced(truth, points, **more):
        return {"code": f">>> {truth}\nTrue", "points": points, **more}

    tests = {
        "listed": true("listed", "1", "0", "1", points=[1, 2, 4]),
        "remainder": ok("remainder", priced(False, 1), ">>> 1\n1", ">>> 1\n2", ">>> 1\n1", points=5),
        "thirds": true("thirds", "1", "1", "0"),
        "unpriced": ok("unpriced", priced(True, 2), ">>> 1\n2"),
        "free": ok("free", priced(True, 0), priced(False, 0)),
        "whole": true("whole", "1", "0", points=2, all_or_nothing=True),
        "whole_right": true("whole_right", "1", "1", points=2, all_or_nothing=True),
        "file_name": true("another name", "1"),
        "no_carry": ok("no_carry", ">>> carried = 1", ">>> carried\n1"),
        "shared_state": ok("shared_state", ">>> items.append(1)", ">>> items\n[1]"),
        "directives": ok(
            "directives",
            ">>> list(range(20)) # doctest: +ELLIPSIS\n[0, ..., 19]",
            ">>> 1 / 0\nTraceback (most recent call last):\nZeroDivisionError: division by zero",
            ">>> print('a  b')\na b",
            ">>> import sys; sys.exit()",
        ),
        "arguments": raising(
            "arguments",
            ("points=1", "spot, absent", "assert absent is None and spot"),
            ("points=2, hidden=True", "env", "assert env['spot'] == 'never'"),
            ("", "", "assert helper.VALUE == 7"),
            top="import helper\npoints = 6",
        ),
        "strict": raising("strict", ("", "", "pass"), ("", "", "1 / 0"), top="all_or_nothing = True"),
        "inline": true("inline", "spot == 'first'"),
        "last_call": true("last_call", "spot == 'first'"),
        "by_metadata": true("by_metadata", "spot == 'second'"),
        "at_end": true("at_end", "spot == 'third'"),
        "given_names": true("given_names", "spot == 'given'"),
        "in_failed_cell": true("in_failed_cell", "spot == 'third'"),
        "ignored": true("ignored", "'tagged' not in dir()", "'marked' not in dir()", "'skipped' not in dir()"),
        "returned": true("returned", "outcome.passed_all", "outcome.grade == 1"),
        "errors": true("errors", "before", "after", "unparsed", "exited", "past_exit", "after_missing", "after_export"),
        "seeded": ok("seeded", ">>> draws\n[102, 102, 81]", ">>> int(np.random.randint(1000))\n435"),
    }
    notebook = cells(
        'import otter\ngrader = otter.Notebook("hw.ipynb")',
        "import numpy as np, random\nitems, spot = [], 'first'",
        "outcome = grader.check('inline')\ngrader.check('last_call')",
        ("spot = 'second'", {"otter": {"tests": ["by_metadata"]}}),
        "grader.check('last_call')\ngrader.check('given_names', {'spot': 'given'})",
        "1 / 0\ngrader.check('in_failed_cell')",
        "grader.check_all()\ngrader.export(pdf=False)\nafter_export = spot = 'third'",
        ("tagged = 1", {"tags": ["otter_ignore"]}),
        ("marked = 1", {"otter": {"ignore": True}}),
        ("skipped = 1", {"tags": ["skip-execution"]}),
        "before = 1\n1 / 0\nafter = 1",
        "unparsed = 1\ndef f(:",
        "exited = 1\nsys.exit()\npast_exit = 1",
        "grader.check('no_such_test')\nafter_missing = 1",
        "draws = [int(np.random.randint(1000))]",
        "draws += [int(np.random.randint(1000)), random.randrange(100)]",
    )
    zip_path = bundle(tmp_path, tests, {"helper.py": "VALUE = 7"}, seed=42, points_possible=10, show_stdout=True)
    result = compare(sandbox, zip_path, "hw.ipynb", notebook)
    assert failed(result).isdisjoint(["inline", "by_metadata", "at_end", "given_names", "ignored", "seeded"])
    assert result.points == 10 and not result.review


DATA_SCIENCE = {
    "frame": ("sales = pd.read_csv('data/sales.csv')\ndisplay(sales, HTML('<b>x</b>'))\nsales", "len(sales) == 20000"),
    "overwritten": (
        "sales.head(3).to_csv('data/sales.csv', index=False)",
        "len(pd.read_csv('data/sales.csv')) == 3",
    ),
    "module": ("%load_ext autoreload\n%autoreload 2\nimport tools\nfrom lab.scale import twice", "twice(tools.N) == 6"),
    "timed": ("%%time\ntimed = 1", "timed"),
    "line_magics": ("%time a = 2\n%timeit -n1 -r1 a + 1\n%config InlineBackend.figure_format = 'retina'\nb = a", "b"),
    "captured": ("%%capture said\nprint('hello')", "said.stdout == 'hello\\n'"),
    "written": ("%%writefile mine.py\nMINE = 5", "open('mine.py').read() == 'MINE = 5\\n'"),
    "ran": ("%run mine.py", "MINE == 5"),
    "kernel_magic": ("%autosave 60\n%env LEVEL=2\n%precision 3\nimport os", "os.environ['LEVEL'] == '2'"),
    "formats": (
        "from matplotlib_inline.backend_inline import set_matplotlib_formats\nset_matplotlib_formats('svg')\nsvg = 1",
        "svg",
    ),
    "moved": ("%cd data\nthere = os.listdir()\n%cd ..", "there == ['sales.csv']"),
    "model": (
        "from sklearn.ensemble import RandomForestClassifier\nfrom sklearn.model_selection import cross_val_score\n"
        "folds = cross_val_score(RandomForestClassifier(3, random_state=0), [[0], [1]] * 9, [0, 1] * 9)",
        "folds.mean() == 1",
    ),
    "styled": ("html = sales.style.background_gradient().to_html()", "'<table' in html"),
    "wrong_arguments": ("import argparse\nparsed = argparse.ArgumentParser().parse_args()", "parsed is not None"),
    "help": ("len?\nhelped = 1", "helped"),
    "indented": ("   indented = 1\n   indented += 1", "indented == 2"),
    "last_value": ("6 * 7", "True"),
    "underscore": ("answer = _", "answer == 42"),
    "awaited": ("import asyncio\nawaited = await asyncio.sleep(0, 3)", "awaited == 3"),
    "shell": (
        "!ls -l data | head -n 2\n!mkdir -p a/b && cp tools.py a/b\nname = 'more'\n!tar -xzf {name}.tgz -C a",
        "open('a/b/tools.py').read() and open('a/inside.txt').read() == 'packed'",
    ),
    "closed": ("plt.plot([1, 2])", "True"),
    "fresh_figure": ("plt.plot([3, 4])\nlines = len(plt.gca().lines)", "lines == 1 and not plt.get_fignums()"),
    "shown": ("plt.bar([1], [2])\nplt.show()\nbars = len(plt.gca().patches)", "bars == 0"),
    "seaborn": (
        "ax = sns.countplot(data=sales, x='shop')\nax.figure.show()",
        "[t.get_text() for t in ax.get_xticklabels()] == list('abc')",
    ),
    "colours": ("dots = plt.scatter([1, 2], [1, 2], c=[0, 1])", "len(dots.get_facecolors()) == 2"),
    "laid_out": (
        "fig, axes = plt.subplots(layout='constrained')\nfig2, axes2 = plt.subplots()\nfig2.tight_layout()",
        "axes.get_position().x0 < 0.1 and axes2.get_position().x0 < 0.1",
    ),
    "saved": ("plt.plot([1])\nplt.savefig('plot.png')", "plt.imread('plot.png').shape[:2] == (480, 640)"),
    "plotly": (
        "import plotly.express as px\nchart = px.bar(sales.head(), x='shop', y='n')\nchart.show()\npast = 1\nchart",
        "past and chart.data[0].type == 'bar'",
    ),
    "widgets": (
        "import ipywidgets as w\nseen = []\nw.interact(lambda k: seen.append(k), k=(0, 10))\n"
        "with w.Output():\n    print(1)\nslider = w.IntSlider(3)\nslider",
        "slider.value == 3 and seen[-1] == 5",
    ),
    "progress": ("from tqdm.auto import tqdm\ntotal = sum(tqdm(range(5)))", "total == 10"),
    "database": (
        "import sqlite3\ndb = sqlite3.connect('s.db')\nsales.to_sql('s', db)",
        "db.execute('select count(*) from s').fetchone() == (20000,)",
    ),
    "pickled": ("import pickle\nclass P: pass", "isinstance(pickle.loads(pickle.dumps(P())), P)"),
    "source": ("import inspect\ndef loopless():\n    return 1", "'return 1' in inspect.getsource(loopless)"),
    "warned": (
        "import warnings\nwith warnings.catch_warnings(record=True) as heard:\n    warnings.warn('x')",
        "len(heard) == 1",
    ),
    "own_file": ("", "'loopless' in open('hw.ipynb').read()"),
    "main": ("if __name__ == '__main__':\n    main = 1", "main"),
    "pool": (
        "import multiprocessing\nwith multiprocessing.Pool(2) as p:\n    sizes = p.map(abs, [-1])",
        "sizes == [1]",
    ),
    "user": ("import getpass\nwho = getpass.getuser()", "who"),
    "stored": ("kept = 3\n%store kept\ndel kept\n%store -r kept\n%store -d kept", "kept == 3"),
    "history": ("bird = 'heron'\n7", "any(cell.startswith('bird') for cell in In) and '7' in map(str, Out.values())"),
    "displays": (
        "%%capture seen_here\ndisplay(sales)\nplt.plot([1])\nplt.show()",
        "len(seen_here.outputs) == 2 and 'text/html' in seen_here.outputs[0].data",
    ),
    "loop": ("running = asyncio.get_event_loop().is_running()", "running"),
    "task": ("task = asyncio.ensure_future(asyncio.sleep(0, 5))\nfive = await task", "five == 5"),
    "clusters": (
        "from sklearn.cluster import KMeans\nfitted = KMeans(2, n_init=1).fit([[0], [1], [9]])",
        "len(set(fitted.labels_)) == 2",
    ),
    "wrong_second_loop": ("second = asyncio.run(asyncio.sleep(0, 1))", "second"),
    "wrong_input": ("typed = input()", "typed"),
    "wrong_column": ("sns.histplot(data=sales, x='absent')\nplotted = 1", "plotted"),
    "wrong_magic": ("%no_such_magic\nmagical = 1", "magical"),
}


def test_a_data_science_notebook(sandbox, tmp_path):
    (tmp_path / "inside.txt").write_text("packed")
    with tarfile.open(tmp_path / "more.tgz", "w:gz") as archive:
        archive.add(tmp_path / "inside.txt", "inside.txt")
    files = {
        "data/sales.csv": "shop,n\n" + "".join(f"{'abc'[n % 3]},{n}\n" for n in range(20000)),
        "tools.py": "N = 3",
        "lab/scale.py": "def twice(x): return 2 * x",
        "more.tgz": (tmp_path / "more.tgz").read_bytes(),
    }
    tests = {name: true(name, test) for name, (_, test) in DATA_SCIENCE.items()}
    tests["quiet_display"] = ok("quiet_display", ">>> display(sales)\n>>> plt.show()")
    tests["wide"] = true("wide", "'...' not in repr(pd.DataFrame([range(15)]).add_prefix('column_'))")
    setup = (
        "import pandas as pd, seaborn as sns\nimport matplotlib.pyplot as plt\n"
        "from IPython.display import HTML, display\n%matplotlib inline"
    )
    notebook = cells(GRADER, setup, *(source for source, _ in DATA_SCIENCE.values()))
    zip_path = bundle(tmp_path, tests, files, show_hidden=True, force_public_test_summary=False)
    result = compare(sandbox, zip_path, "hw.ipynb", notebook)
    assert failed(result) == {name for name in DATA_SCIENCE if name.startswith("wrong")}
    assert not result.review


def test_a_script_with_a_seed_variable_and_a_threshold(sandbox, tmp_path):
    tests = {"seed": true("seed", "drawn == 9", points=3), "stops": true("stops", "late")}
    zip_path = bundle(tmp_path, tests, seed=9, seed_variable="rng_seed", score_threshold=0.7, show_all_public=True)
    result = compare(sandbox, zip_path, "hw.py", "drawn = rng_seed\n1 / 0\nlate = 1")
    assert (scores(result), result.score) == ({"seed": 3, "stops": 0}, 4)


def test_a_renamed_notebook_scores_as_otter_scores_it_under_its_own_name(sandbox, tmp_path):
    zip_path = bundle(tmp_path, {"q1": true("q1", "x == math.e"), "q2": true("q2", "open('hw.ipynb').read()")})
    first = 'import otter\ngrader = otter.Notebook("hw.ipynb")\nimport math'
    notebook = cells(first, "x = math.e", 'grader.check("q1")', "x = 2")
    original = compare(sandbox, zip_path, "hw.ipynb", notebook)
    for name in ("hw-1.ipynb", "Copy of hw (1).ipynb", "hw"):
        result = mark(sandbox, zip_path, {name: notebook})
        assert (result.questions, result.score, result.status) == (original.questions, 2, "ok")


def test_numpy_2_fails_a_doctest_under_otter_but_not_here(sandbox, tmp_path):
    cases = [">>> np.isclose(1, 1) & np.True_\nTrue", ">>> [np.mean([1, 2])]\n[1.5]", ">>> np.mean([1, 3])\n1.5"]
    zip_path = bundle(tmp_path, {"q1": ok("q1", *cases, points=3)})
    (path := tmp_path / "hw.ipynb").write_text(cells("import numpy as np"))
    result = mark(sandbox, zip_path, path)
    assert (result.score, live(zip_path, path)[0].total) == (2, 0)
    assert "Unlike otter: q1 lost nothing for NumPy 2" in result.notes[0]
