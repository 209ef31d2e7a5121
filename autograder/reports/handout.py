"""The handout as one page that needs no other file, script or connection."""

import posixpath
from html import escape

from autograder.files.archives import Files
from autograder.files.pictures import MEDIA_TYPES, readdressed
from autograder.files.supplies import path_in
from autograder.reports import markup
from autograder.reports.pages import asset


def handout_page(title: str, markdown: str, files: Files) -> bytes:
    style = asset("page.css") + asset("staff.css") + asset("handout.css")
    body = markup.authors_html(with_images(markdown, files))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>\n"
        f'<body>\n<main class="writing">\n{body}</main>\n</body>\n</html>\n'
    ).encode()


def with_images(markdown: str, files: Files) -> str:
    def embedded(address: str) -> str:
        name = path_in(address)
        suffix = posixpath.splitext(name)[1].lower()
        return markup.data_address(files[name], suffix) if name in files and suffix in MEDIA_TYPES else ""

    return readdressed(markdown, embedded)
