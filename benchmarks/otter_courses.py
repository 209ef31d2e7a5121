"""Three otter courses, written with the real `otter assign`, and any number of distinct submissions to each.

    zip_path = LIGHT.build(folder / "course")
    LIGHT.write_class(folder / "submissions", 200)

`write_nbgrader_course` gives nbgrader the light course's questions and the same students' answers.
"""

import contextlib
import io
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell


@dataclass
class Question:
    name: str
    right: list[str]
    """Right answers, the instructor's first."""
    wrong: list[str]
    public: list[str]
    """Expressions that must be true, worth a point each."""
    hidden: list[str]
    explore: list[str] = field(default_factory=list)
    """Cells that follow the question and are not graded."""


@dataclass
class OtterCourse:
    name: str
    setup: str
    questions: list[Question]
    files: dict[str, str] = field(default_factory=dict)

    def build(self, folder: Path, ok_format: bool = True, config: str = "") -> Path:
        """Runs `otter assign`, and gives the autograder zip. `config` holds more lines of the assignment's YAML."""
        from otter.assign import main as assign

        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        header = f"# ASSIGNMENT CONFIG\nfiles: {list(self.files)}\ntests: {{ok_format: {ok_format}}}\n{config}"
        cells = [
            new_raw_cell(header if "generate" in config else header + "\ngenerate: true"),
            new_code_cell(self.setup),
        ]
        for question in self.questions:
            cells += [new_raw_cell(f"# BEGIN QUESTION\nname: {question.name}"), new_raw_cell("# BEGIN SOLUTION")]
            cells += [new_code_cell(question.right[0]), new_raw_cell("# END SOLUTION"), new_raw_cell("# BEGIN TESTS")]
            for number, test in enumerate(question.public + question.hidden):
                cells.append(_test_cell(test, number, test in question.hidden, ok_format))
            cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
        nbformat.write(_notebook(cells), folder / f"{self.name}.ipynb")
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
            assign(f"{self.name}.ipynb", "dist", no_pdfs=True, no_run_tests=True)
        return next((folder / "dist" / "autograder").glob("*.zip"))

    def answers(self, student: int) -> list[str]:
        """About one answer in five is wrong. A line of scratch work makes every student's code differ."""
        rng = random.Random(student)
        chosen = [rng.choice(q.wrong if rng.random() < 0.2 else q.right) for q in self.questions]
        return [f"scratch_{student} = {rng.randrange(10**6)}\n{answer}" for answer in chosen]

    def notebook(self, answers: list[str], file_name: str) -> str:
        cells = [new_code_cell(f'import otter\ngrader = otter.Notebook("{file_name}")'), new_code_cell(self.setup)]
        for question, answer in zip(self.questions, answers, strict=True):
            cells += [new_markdown_cell(f"## Question {question.name}"), new_code_cell(answer)]
            cells += [new_code_cell(f'grader.check("{question.name}")'), *map(new_code_cell, question.explore)]
        return str(nbformat.writes(_notebook([*cells, new_code_cell("grader.check_all()")])))

    def write_class(self, folder: Path, size: int) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"student{student:05}.ipynb" for student in range(size)]
        for student, path in enumerate(paths):
            path.write_text(self.notebook(self.answers(student), path.name))
        return paths


def write_nbgrader_course(course: OtterCourse, root: Path, size: int) -> None:
    """In `root`, run `nbgrader generate_assignment NAME` once, then time `nbgrader autograde NAME`."""

    def cell(source: str, name: str, **roles: Any) -> Any:
        marks = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3} | roles
        return new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **marks}})

    def write(folder: Path, answers: list[str]) -> None:
        cells = [new_code_cell(course.setup)]
        for question, answer in zip(course.questions, answers, strict=True):
            cells.append(cell(answer, question.name, solution=True))
            for number, test in enumerate(question.public + question.hidden):
                cells.append(cell(f"assert {test}", f"{question.name}_{number}", grade=True, locked=True, points=1))
            cells += map(new_code_cell, question.explore)
        (folder / course.name).mkdir(parents=True)
        nbformat.write(_notebook(cells), folder / course.name / f"{course.name}.ipynb")

    write(root / "source", [f"### BEGIN SOLUTION\n{q.right[0]}\n### END SOLUTION" for q in course.questions])
    for student in range(size):
        write(root / "submitted" / f"student{student:05}", course.answers(student))


def _notebook(cells: list[Any]) -> Any:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel, "language_info": {"name": "python"}})


def _test_cell(test: str, number: int, hidden: bool, ok_format: bool) -> Any:
    header = f'""" # BEGIN TEST CONFIG\npoints: 1\nhidden: {hidden}\n""" # END TEST CONFIG\n'
    if not ok_format:
        return new_code_cell(
            f"{header}def test_{number}(env):\n    assert eval({test!r}, env)\ntest_{number}(globals())"
        )
    output = nbformat.v4.new_output("execute_result", {"text/plain": "True"}, execution_count=1)
    return new_code_cell(f"{header}bool({test})", outputs=[output], execution_count=1)


LIGHT = OtterCourse(
    "light",
    "import numpy as np",
    [
        Question(
            "q1",
            right=[
                "def standardise(X):\n    return (X - X.mean(axis=0)) / X.std(axis=0)",
                "def standardise(X):\n    Z = X - np.mean(X, 0)\n    return Z / np.sqrt((Z**2).mean(0))",
            ],
            wrong=["def standardise(X):\n    return (X - X.mean()) / X.std()", "def standardise(X):\n    ..."],
            public=["standardise(np.arange(6.0).reshape(3, 2)).shape == (3, 2)"],
            hidden=["np.allclose(standardise(np.array([[1.0, 10], [3, 30]])), [[-1, -1], [1, 1]])"],
        ),
        Question(
            "q2",
            right=[
                "def mse(y, guess):\n    return np.mean((y - guess) ** 2)",
                "def mse(y, guess):\n    return sum((a - b) ** 2 for a, b in zip(y, guess)) / len(y)",
            ],
            wrong=[
                "def mse(y, guess):\n    return np.abs(y - guess).mean()",
                "def mse(y, guess):\n    return y - gues",
            ],
            public=["mse(np.ones(3), np.ones(3)) == 0"],
            hidden=["np.isclose(mse(np.array([1.0, 2]), np.array([3.0, 2])), 2)"],
        ),
    ],
)


def _trips() -> str:
    rng = random.Random(0)
    rows = ["day,hour,rider,distance,minutes,temperature"]
    for _ in range(3000):
        day, rider = rng.choice("Mon Tue Wed Thu Fri Sat Sun".split()), rng.choice(["member", "member", "casual"])
        distance = rng.lognormvariate(1, 0.5)
        minutes = distance * rng.uniform(3, 6)
        rows.append(f"{day},{rng.randrange(24)},{rider},{distance:.2f},{minutes:.1f},{rng.gauss(15, 6):.1f}")
    return "\n".join(rows)


PLOTS = OtterCourse(
    "plots",
    "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\nimport seaborn as sns\n"
    "%matplotlib inline\nsns.set_theme()\ntrips = pd.read_csv('data/trips.csv')\ntrips.head()",
    [
        Question(
            "q1",
            right=["by_day = trips.groupby('day')['minutes'].mean()\nby_day"],
            wrong=["by_day = trips.groupby('day')['minutes'].sum()\nby_day"],
            public=["len(by_day) == 7"],
            hidden=["np.isclose(by_day['Mon'], trips.minutes[trips.day == 'Mon'].mean())"],
            explore=[
                "by_day.plot.bar()\nplt.ylabel('minutes')\nplt.show()",
                "sns.boxplot(data=trips, x='day', y='minutes', hue='rider');",
                "display(trips.describe())",
            ],
        ),
        Question(
            "q2",
            right=[
                "trips['speed'] = trips.distance / trips.minutes * 60",
                "trips = trips.assign(speed=lambda t: 60 * t['distance'] / t['minutes'])",
            ],
            wrong=["trips['speed'] = trips.distance / trips.minutes"],
            public=["'speed' in trips"],
            hidden=["trips.speed.between(9, 21).all()"],
            explore=[
                "sns.histplot(data=trips, x='speed', hue='rider', kde=True)\nplt.title('Speed');",
                "fig, axes = plt.subplots(1, 2, figsize=(10, 4))\n"
                "sns.violinplot(data=trips, x='rider', y='speed', ax=axes[0])\n"
                "axes[1].hist(trips.distance, bins=30)\nplt.tight_layout()",
            ],
        ),
        Question(
            "q3",
            right=[
                "ax = sns.scatterplot(data=trips, x='distance', y='minutes')\nax.set_title('Trips');",
                "fig, ax = plt.subplots()\nax.scatter(trips.distance, trips.minutes)\n"
                "ax.set(xlabel='distance', ylabel='minutes', title='Trips')\nplt.show()",
            ],
            wrong=["ax = sns.scatterplot(data=trips, x='minutes', y='distance')"],
            public=["len(ax.collections) == 1"],
            hidden=[
                "ax.get_xlabel() == 'distance' and np.allclose(ax.collections[0].get_offsets()[:, 0], trips.distance)"
            ],
            explore=["sns.lmplot(data=trips, x='distance', y='minutes', col='rider', ci=None);"],
        ),
        Question(
            "q4",
            right=[
                "counts = trips.pivot_table(index='day', columns='hour', values='minutes', aggfunc='count')",
                "counts = pd.crosstab(trips.day, trips.hour)",
            ],
            wrong=["counts = trips.pivot_table(index='day', columns='hour', values='minutes')"],
            public=["counts.shape == (7, 24)"],
            hidden=["counts.sum().sum() == len(trips)"],
            explore=[
                "plt.figure(figsize=(10, 4))\nsns.heatmap(counts)\nplt.show()",
                "counts.T.plot(title='Trips by hour');",
                "sns.pairplot(trips[['distance', 'minutes', 'temperature']].sample(300));",
            ],
        ),
    ],
    {"data/trips.csv": _trips()},
)

_MODELLING = """import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
import seaborn as sns
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
trips = pd.read_csv('data/trips.csv')
X, y = pd.get_dummies(trips.drop(columns='minutes')), trips.minutes"""

MODELS = OtterCourse(
    "models",
    _MODELLING,
    [
        Question(
            "q1",
            right=["ridge = GridSearchCV(Ridge(), {'alpha': np.logspace(-3, 3, 13)}).fit(X, y)"],
            wrong=["ridge = GridSearchCV(Ridge(), {'alpha': [1e6]}).fit(X, y)"],
            public=["ridge.n_splits_ == 5"],
            hidden=["ridge.best_score_ > 0.8"],
            explore=["sns.pairplot(trips.sample(500), hue='rider');"],
        ),
        Question(
            "q2",
            right=["forest = cross_val_score(RandomForestRegressor(random_state=0), X, y, cv=3)"],
            wrong=["forest = cross_val_score(RandomForestRegressor(random_state=0), X[['hour']], y, cv=3)"],
            public=["len(forest) == 3"],
            hidden=["forest.mean() > 0.8"],
            explore=[
                "boosted = GradientBoostingRegressor(random_state=0).fit(X, y)\n"
                "pd.Series(boosted.feature_importances_, X.columns).plot.barh();",
                "sns.regplot(x=boosted.predict(X), y=y);",
            ],
        ),
    ],
    PLOTS.files,
)
"""Most of its time is the student's own models and plots, which no grader can save."""
