"""Text from outside: decoding it, and keeping it from acting as anything but text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

# Control characters but for tab and newline, lone surrogates, and those that reverse the writing direction.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_INERT = re.compile(r"-?[0-9.]*")  # a number, or the dash that stands for none


def decode(content: bytes) -> tuple[str, str]:
    """A table's text and its encoding: Unicode if it is valid as such, else Windows-1252.

    A statistical guess will not do, since it takes a minus sign in valid UTF-8 for three other characters.
    """
    if content.isascii() and b"\0" not in content:  # most tables, and the import takes 60 ms
        return content.decode(), "utf-8"
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=[json.detect_encoding(content), "windows-1252"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def sendable(text: str, most: int | None = None) -> str:
    """A file's name or a student's string may hold what no UTF-8 does, which could be neither stored nor sent."""
    return text[:most].encode(errors="backslashreplace").decode()[:most]


def spreadsheet_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    if _INERT.fullmatch(text):
        return text
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t") else text


def spreadsheet(rows: Iterable[Sequence[str]], quote_all: bool = False) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([cell and spreadsheet_cell(cell) for cell in row] for row in rows)
    return text.getvalue().encode()
