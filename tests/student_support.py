"""A student's folder and a real Jupyter kernel, for the tests of the student's loop and of the exports."""

import contextlib
import os
from typing import NamedTuple

from jupyter_client.manager import start_new_kernel
from support import autograder

from autograder.export.student_zip import student_files
from autograder.files.archives import write_files


def student_environment(**changes):
    """Without the settings through which the checkout would stand in for the zip's own engine."""
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "PYTHONPATH"))
    } | changes


def unpack(master, marker, parent):
    folder = parent / "été 1" / master.slug
    write_files(folder, student_files(master, marker))
    return folder


def run_in(folder, *arguments, env=None, **options):
    return autograder(*arguments, cwd=folder, env=student_environment(**env or {}), **options)


class Output(NamedTuple):
    text: str
    html: str
    error: str


@contextlib.contextmanager
def kernel_in(folder, **environment):
    """Gives a function that runs one cell."""
    options = {"cwd": str(folder), "env": student_environment(**environment)}
    manager, client = start_new_kernel(extra_arguments=["--HistoryManager.enabled=False"], **options)

    def run(source):
        outputs = []
        reply = client.execute_interactive(source, output_hook=outputs.append, stop_on_error=False, timeout=300)
        contents = [output["content"] for output in outputs]
        text = "".join(c.get("text", "") + c.get("data", {}).get("text/plain", "") for c in contents)
        html = "".join(c.get("data", {}).get("text/html", "") for c in contents)
        return Output(text, html, reply["content"].get("ename", ""))

    run.interrupt = manager.interrupt_kernel
    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
