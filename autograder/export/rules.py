"""The rules that every handout states, worded from the settings so that they cannot go stale."""

from autograder.model.assignment import Settings


def rules(settings: Settings) -> str:
    extra = [f"You may also call {_listed(settings.allow)}."] if settings.allow else []
    extra += [
        f"**Only while `{question}` runs**, it and its helpers may call {_listed(names)}."
        for question, names in settings.allow_in.items()
    ]
    libraries = [
        "You may use the standard library, NumPy, pandas, `scipy.linalg`, `scipy.special`, `scipy.sparse`,",
        "`scipy.spatial.distance` and the distributions of `scipy.stats`.",
        *extra,
        "Calling the rest of SciPy, scikit-learn or another library that does the job for you forfeits the question",
        "that was running. Importing it, or using it in your own experiments, is free.",
    ]
    return "\n".join(
        [
            "- **Libraries.** " + "\n  ".join(libraries),
            f"- **Limits.** A test of correctness is stopped after {settings.limits.seconds:g} seconds of CPU time.",
        ]
    )


def _listed(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
