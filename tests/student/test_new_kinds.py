"""The snippet to try and the debugger, where a call needs more than data."""

import subprocess
import sys

import pytest
from authoring_support import HEAD, course_of, needs_torch, one_test
from student_support import run_in, student_environment, unpack

from autograder.marking.course_marker import CourseMarker

OBJECT = "class f:\n    def __init__(self): self.w = [0, 0]\n    def total(self):\n        return sum(self.w) + {}"
KINDS = {
    "callback": ("def f(g):\n    return g(2) + {}", "expect.f(lambda x: 20 * x)", "41"),
    "cache": ("def g(): return 0, dict(n=40)\ndef f(c):\n    return c['n'] + {}", "expect.f(student.g()[1])", "41"),
    "in place": ("def f(w):\n    w += 40 + {}", "expect.f(np.zeros(1))", "[41.]"),
    "generator": ("def f(r):\n    return r.integers(40, 41) + {}", "assert student.f(rng) == 40", "41"),
    "attribute": (OBJECT, "m = expect.f()\nm.w = [40]\nm.total()", "41"),
    "edit": (OBJECT, "m = expect.f()\nm.w[0] = 40\nm.total()", "41"),
    "variable": ("x = 40\nf = x + {}", "expect.variable('f')", "41"),
    "torch": pytest.param(
        "def f(m):\n    return m.bias.item() + {}",
        "import torch\nm = torch.nn.Linear(1, 1)\nm.bias.data[0] = 40\nexpect.f(m)",
        "41.0",
        marks=needs_torch,
    ),
}


@pytest.mark.parametrize(("code", "body", "wrong"), KINDS.values(), ids=KINDS)
def test_the_failing_call_can_be_repeated_and_stepped_through(tmp_path, code, body, wrong):
    master = course_of(tmp_path / "course", {"solution.py": code.format(0), "test_public.py": HEAD + one_test(body)})
    folder = unpack(master, CourseMarker.record(master), tmp_path)
    (folder / "a.py").write_text(work := f"import numpy as np\n{code.format(1)}\n")
    shown = run_in(folder, "check", "--pdb", input="n\nc\n").stdout
    assert "(Pdb)" in shown and "a.py(" in shown.partition("In the debugger")[2]

    *steps, last = (line[11:] for line in shown[shown.index("try it:") : shown.index("debug:")].splitlines())
    program = "\n".join([work, *steps, f"print({last})"])
    run = subprocess.run([sys.executable, "-c", program], cwd=folder, env=student_environment(), capture_output=True)
    assert run.stdout.decode().strip() == wrong, run.stderr.decode()
