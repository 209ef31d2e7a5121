import subprocess
import sys

import pytest
from support import answered

RUBRIC = """
[why]
answer = 'Since $x^2 \\ge 0$.'
items = [
    { points = 0, comment = "All there." },
    { points = -1, comment = "No $x^2$." },
    { points = -2, comment = "No conclusion." },
]
"""


class Served:
    """`autograder mark out`, as its own process."""

    def __init__(self, *options):
        command = [sys.executable, "-m", "autograder", "mark", "out", "--no-browser", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.process.stdout.readline()
        self.address = self.process.stdout.readline().strip()
        self.root = self.address.partition("/?")[0]

    def stop(self):
        self.process.terminate()
        printed, _ = self.process.communicate()
        assert self.process.returncode == 0, printed


@pytest.fixture
def graded(grade, write, essay):
    """Grades a class that gives these answers, or these files, under a rubric."""
    write({"course/reference/toy/rubric.toml": RUBRIC})
    write({"course/assignments/toy/handout.md": "# Toy\n\n**Written question.** Why so?\n\n<!-- written: why -->\n"})

    def graded(works, *options):
        write(
            {
                f"class/{name}" if "." in name else f"class/{name}.py": work if "." in name else answered(work)
                for name, work in works.items()
            }
        )
        return grade("class", *options)

    return graded


@pytest.fixture
def serve():
    servers = []
    yield lambda *options: servers.append(Served(*options)) or servers[-1]
    for server in servers:
        server.process.kill()
        server.process.wait()
        server.process.stdout.close()


@pytest.fixture
def sit(browser):
    """A marker's own browser, at the first page. It fails the test on a script error or a request to elsewhere."""
    contexts, faults = [], []

    def sit(server, name="first"):
        contexts.append(browser.new_context())
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        contexts[-1].on(
            "request", lambda request: request.url.startswith((server.root, "data:")) or faults.append(request.url)
        )
        page.goto(server.address)
        page.fill("[name=name]", name)
        page.keyboard.press("Enter")
        page.wait_for_selector("nav")
        return page

    yield sit
    for context in contexts:
        context.close()
    assert faults == []
