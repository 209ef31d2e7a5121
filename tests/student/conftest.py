import pytest
from student_support import unpack
from support import TOY


@pytest.fixture
def folder(toy, tmp_path):
    """The toy's student zip, unpacked."""
    return unpack(TOY.master("toy"), toy, tmp_path)
