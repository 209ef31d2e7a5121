"""Tensors, modules, gradients and optimisers."""

import subprocess
import sys

import pytest
from authoring_support import needs_torch
from support import TOY

IMPORTS = "import torch\nfrom torch import nn\n"
SETTINGS = 'title = "A"\nrequires = ["torch>=2.2"]'


@pytest.fixture
def judge(assignment, verdict):
    """Records the test, and gives the verdict on the reference and on each other solution."""

    def judge(solution, body, *others):
        marker = assignment(IMPORTS + solution, body, IMPORTS, assignment_toml=SETTINGS)
        return [verdict(marker, IMPORTS + code) for code in (solution, *others)]

    return judge


@needs_torch
def test_tensors_compare_with_arrays_and_numbers(judge):
    body = "x = torch.randn(3, 2)\nexpect.f(x)\nassert torch.allclose(student.f(x)[0], 2 * x)"
    others = [
        f"def f(x): return {answer}"
        for answer in ("2 * x.numpy(), x.sum().item()", "2 * x.requires_grad_(), x.sum()", "x, x.sum()")
    ]
    *right, wrong = judge("def f(x): return 2 * x, x.sum()", body, *others)
    assert right == [""] * 3 and "values are wrong" in wrong


SCALE = """
class f(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2, 1), nn.BatchNorm1d(1))
    def forward(self, x): return self.layers(x)
"""


@needs_torch
def test_gradients_reach_the_students_parameters_and_the_tests_inputs(judge):
    body = """
    net, mine = student.f().eval(), nn.Linear(2, 1)
    with torch.no_grad():
        net.layers[0].weight.copy_(mine.weight)
    net.layers[1].running_var.fill_(4.0)
    x = torch.randn(5, 2, requires_grad=True)
    net(3 * x).sum().backward()
    assert torch.allclose(x.grad, 1.5 * mine.weight.expand(5, 2), atol=1e-4), "Inputs."
    weight = net.layers[0].weight
    assert torch.allclose(weight.grad, 1.5 * x.sum(0), atol=1e-4)
    torch.optim.SGD(net.parameters(), lr=1).step()
    assert torch.allclose(net.state_dict()["layers.0.weight"], mine.weight - weight.grad)
    net.zero_grad()
    assert weight.grad is None
    """
    assert judge(SCALE, body, SCALE.replace("layers(x)", "layers(x.detach()) + 0 * x.sum()")) == ["", "Inputs."]


OPTIMISER = """
class f:
    def __init__(self, parameters): self.parameters = parameters
    def step(self):
        for p in self.parameters: p.data -= p.grad
"""


@needs_torch
def test_a_students_optimiser_moves_the_tests_parameters(judge):
    body = """
    w = torch.ones(2, requires_grad=True)
    optimiser = student.f([w])
    for _ in range(2):
        w.sum().backward()
        optimiser.step()
    assert w.tolist() == [-2, -2], "Moved wrongly."
    """
    assert judge(OPTIMISER, body, OPTIMISER.replace("-=", "+=")) == ["", "Moved wrongly."]


TRAIN = """
def f(model, optimiser, loader):
    model.train()
    for X, y in loader:
        optimiser.zero_grad()
        (model(X)[0] - y).square().mean().backward()
        optimiser.step()
"""


@needs_torch
def test_a_tests_own_module_optimiser_and_loader_keep_their_state_between_calls(judge):
    body = """
    model = nn.LSTM(2, 3).eval()
    optimiser = torch.optim.Adam(model.parameters(), 0.1)
    rows = torch.utils.data.TensorDataset(torch.randn(8, 2), torch.randn(8, 3))
    for _ in range(2):
        expect.f(model, optimiser, torch.utils.data.DataLoader(rows, 4, num_workers=2))
    assert model.training, "Mode."
    """
    found = judge(TRAIN, body, TRAIN.replace("model.train()", "pass"), TRAIN.replace("optimiser.zero_grad()", "pass"))
    assert found[:2] == ["", "Mode."] and "`model` after the call" in found[2]


@needs_torch
def test_autograd_runs_through_a_tests_function_and_a_loader_has_workers(judge):
    code = """
def f(g, X):
    loader = torch.utils.data.DataLoader(X, 2, shuffle=True, num_workers=2, persistent_workers=True, prefetch_factor=2)
    w = torch.ones(2, requires_grad=True)
    for batch in loader: g(w * batch).backward()
    return w.grad, torch.rand(1)
"""
    found = judge(
        code, "expect.f(lambda v: v.square().sum(), torch.randn(6, 2))", code.replace("w * batch", "w + batch")
    )
    assert found[0] == "" and "wrong" in found[1]


@needs_torch
@pytest.mark.parametrize("bound", ["grows_at_most('n')", "memory_grows_at_most('n')", "steps_grow_at_most('1')"])
def test_the_meter_passes_right_code_and_fails_slow_code(judge, bound):
    right = [
        "def f(x): return x.unsqueeze(0).expand(len(x), -1)[0].cumsum(0)",
        "def f(x): return torch.broadcast_to(x, (len(x), len(x))).t()[:, 0].clone().cumsum_(0)",
        "def f(x): return nn.Sequential(nn.Identity())(x[torch.arange(len(x))]).to(torch.float64).cumsum(-1)",
    ]
    slow = "def f(x): return [row.sum() for row in torch.ones(len(x), len(x)).tril() * x]"
    body = f"cost.f(lambda n: torch.arange(n).double(), n=(32, 128, 512)).{bound}"
    *passed, failed = judge("def f(x): return x.cumsum(0)", body, *right, slow)
    assert passed == [""] * 4 and "when n grows 4×" in failed


def test_other_assignments_never_import_torch():
    program = f"""
import sys
from autograder.cli import main
assert main(["check", "--course", {str(TOY.root)!r}, {str(TOY.root / "reference/toy/solution.py")!r}]) == 0
assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
