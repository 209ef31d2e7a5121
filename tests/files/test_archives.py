import io
import stat
import zipfile

import pytest

from autograder.files import archives
from autograder.files.archives import Refused, read_path, write_zip


def nested(depth):
    return write_zip({"a.zip": nested(depth - 1)} if depth else {"a.py": b""})


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: write_zip({"big": bytes(archives.MAX_FILE_BYTES + 1)}), "50 MB"),
        (lambda: write_zip({str(n): bytes(45 * 2**20) for n in range(5)}), "200 MB"),
        (lambda: write_zip({str(n): b"" for n in range(archives.MAX_FILES + 1)}), "2,000 files"),
        (lambda: write_zip({"d/" * 20 + "a.py": b""}), "16 folders"),
        (lambda: nested(4), "3 zips"),
    ],
    ids=["file", "expansion", "members", "folders", "zips"],
)
def test_a_limit_is_named(tmp_path, make, limit):
    (tmp_path / "s.zip").write_bytes(make())
    with pytest.raises(Refused, match=limit):
        read_path(tmp_path / "s.zip")


def test_paths_and_links_stay_inside(tmp_path):
    (tmp_path / "secret.py").write_text("secret")
    (folder := tmp_path / "student").mkdir()
    (folder / "link.py").symlink_to(tmp_path / "secret.py")
    (folder / "up").symlink_to(tmp_path)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("../../a.py", "/b.py", "..\\c.py"):
            archive.writestr(name, "mine")
        link = zipfile.ZipInfo("d.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, "../secret.py")
    (folder / "s.zip").write_bytes(buffer.getvalue())
    assert read_path(folder) == {f"s/{name}.py": b"mine" for name in "abc"}
