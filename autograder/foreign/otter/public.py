"""A test file without what its hidden cases hold."""

import ast
import dataclasses

from autograder.worker.kernel.otter_classes import TestFile


def public_source(source: str, test: TestFile) -> str:
    """The hidden cases keep their places, so that every case keeps its number."""
    if all(isinstance(case.body, str) for case in test.test_cases):
        cases = [
            {"code": "", "hidden": True} if case.hidden else dataclasses.asdict(case) | {"code": case.body}
            for case in test.test_cases
        ]
        spec = {"name": test.name, "suites": [{"cases": [case | {"points": None} for case in cases]}]}
        return f"OK_FORMAT = True\ntest = {spec!r}"
    hidden = {case.body.test_func.__name__ for case in test.test_cases if case.hidden}
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in hidden:
            node.body = [ast.Pass()]
            for call in node.decorator_list:
                if isinstance(call, ast.Call):
                    call.keywords = [word for word in call.keywords if not str(word.arg).endswith("_message")]
    return ast.unparse(tree)
