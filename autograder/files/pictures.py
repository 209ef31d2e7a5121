"""The images that a text shows: pasted, attached to a cell, or linked. Each is stored once, under its digest."""

import base64
import binascii
import contextlib
import hashlib
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from urllib.parse import unquote

from autograder.files.archives import Files
from autograder.model.writing import PICTURE

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
SUFFIXES = {media: suffix for suffix, media in MEDIA_TYPES.items()}

_ADDRESS = re.compile(
    r"""\]\(\ *+<?(?P<inline>(?:[^()<>"\n]|\([^()\n]{0,20}\))++)  # ![text](address "title"), or a link
    | ^\ {0,3}\[[^\[\]\n]{1,200}+\]:\ *+<?(?P<defined>[^\s<>]++)  # [name]: address
    | \bsrc\ *+=\ *+(?:["'](?P<quoted>[^"'<>]++)|(?P<bare>[^\s"'<>]++))""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_DATA = re.compile(r"data:([\w/+]+)(?:;[\w=-]+)*?;base64,(.*)", re.DOTALL)


def addresses(text: str) -> Iterator[str]:
    return (found[found.lastindex or 0].strip() for found in _ADDRESS.finditer(text))


def readdressed(text: str, new_address: Callable[[str], str]) -> str:
    """An address for which there is no new one stays."""

    def replacement(found: re.Match[str]) -> str:
        old = found[found.lastindex or 0].strip()
        return found[0].replace(old, new) if (new := new_address(old)) else found[0]

    return _ADDRESS.sub(replacement, text) if "](" in text or "]:" in text or "<" in text else text


def linked_path(address: str, suffixes: Collection[str] = MEDIA_TYPES) -> str:
    """The file of such a kind that an address names, from the document's folder. Nothing if it names none."""
    path = posixpath.normpath(unquote(address.partition("?")[0]).replace("\\", "/"))
    is_wanted = posixpath.splitext(path)[1].lower() in suffixes
    return path if is_wanted and not re.match(r"https?:|data:|attachment:", path) else ""


class Pictures:
    """Collects the images of one submission."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.stored: Files = {}
        self.shown: dict[str, str] = {}
        """The files that some text links to, with their stored addresses."""
        self._by_name = {posixpath.basename(path).lower(): path for path in files}

    def store(self, content: bytes, suffix: str) -> str:
        name = hashlib.sha256(content).hexdigest()[:32] + suffix.lower()
        self.stored[name] = content
        return name

    def decoded(self, media_type: str, encoded: str) -> str:
        """The address of an image as a notebook holds it. Nothing if it is damaged."""
        if media_type not in SUFFIXES:
            return ""
        if encoded.lstrip().startswith("<"):
            return PICTURE + self.store(encoded.encode(errors="replace"), ".svg")
        with contextlib.suppress(binascii.Error, ValueError):
            return PICTURE + self.store(base64.b64decode(encoded + "=="), SUFFIXES[media_type])
        return ""

    def resolve(self, text: str, document: str, attached: Callable[[str], str] = lambda name: "") -> str:
        """The text with the stored address of each image that can be found."""

        def stored(old: str) -> str:
            if data := _DATA.match(old):
                return self.decoded(data[1], data[2]) or "a-damaged-image"
            if old.startswith("attachment:"):
                return attached(old.removeprefix("attachment:"))
            return self._linked(linked_path(old), document)

        return readdressed(text, stored)

    def _linked(self, path: str, document: str) -> str:
        """An LMS flattens folders, and a path may be the student's own computer's, so the name alone will do."""
        exact = posixpath.normpath(posixpath.join(posixpath.dirname(document), path))
        found = exact if exact in self.files else self._by_name.get(posixpath.basename(path).lower())
        if not (path and found):
            return ""
        if found not in self.shown:
            self.shown[found] = PICTURE + self.store(self.files[found], posixpath.splitext(found)[1])
        return self.shown[found]
