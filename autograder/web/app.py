"""Puts the views together. Pages are plain forms and links, and one short script gives them keys."""

import re
import secrets
import sqlite3
import threading
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from flask import Flask, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from autograder.files.pictures import MEDIA_TYPES
from autograder.files.text import printable
from autograder.model.errors import UserError
from autograder.model.writing import PICTURE, Block
from autograder.reports.markup import highlighted
from autograder.reports.pages import environment
from autograder.source.answers import excerpt
from autograder.web import answers, history, review
from autograder.web.desk import Desk
from autograder.web.follower import Follower
from autograder.web.guard import Guard
from autograder.web.visit import TEMPLATES, Visit, current, typed_text

_A_YEAR = 365 * 86400


def new_app(desk: Desk, guard: Guard, follower: Follower) -> Flask:
    app, turn = Flask(__name__), threading.Lock()
    environment(TEMPLATES).filters["code_lines"] = lambda code: [*map(Markup, highlighted(code).split("\n"))]
    environment(TEMPLATES).filters["excerpt"] = lambda writing: excerpt(writing, 15)
    app.before_request(guard.refusal)
    app.after_request(guard.seal)

    @app.before_request
    def begin() -> ResponseReturnValue | None:
        if request.endpoint == "static":
            return None
        g.has_turn = turn.acquire()
        desk.refresh()
        follower.entries = desk.journal.length
        browser, _, marker = unquote(request.cookies.get("marker", "")).partition(" ")
        g.visit = visit = Visit(
            desk, printable(marker), browser, request.cookies.get("names") == "shown", follower.status
        )
        if not marker and request.endpoint not in ("sign_in", "status"):
            return visit.page("sign_in.html")[0], 200 if request.method == "GET" else 409
        return None

    @app.teardown_request
    def end(_: object) -> None:
        if g.pop("has_turn", False):
            follower.entries = desk.journal.length
            turn.release()

    @app.errorhandler(UserError)
    @app.errorhandler(sqlite3.Error)
    def trouble(error: Exception) -> ResponseReturnValue:
        return Response(printable(f"The results folder cannot be used: {error}"), 503, mimetype="text/plain")

    @app.errorhandler(404)
    def gone(_: object) -> ResponseReturnValue:
        return Response("That is not in these results, or is no longer.", 404, mimetype="text/plain")

    for view, rule, methods in _VIEWS:
        app.add_url_rule(rule, view_func=view, methods=methods)
    for part in (answers, review, history):
        app.register_blueprint(part.views)
    return app


def home() -> ResponseReturnValue:
    visit = current()
    visit.desk.claims.release(visit.browser)
    return visit.page("home.html")


def sign_in() -> ResponseReturnValue:
    name = " ".join(typed_text("name").split())[:60]
    if request.method == "GET" or not name:
        return current().page("sign_in.html")
    response = redirect(_back(), 303)
    cookie = quote(f"{current().browser or secrets.token_hex(8)} {name}")
    response.set_cookie("marker", cookie, _A_YEAR, httponly=True, samesite="Strict")
    return response


def names() -> ResponseReturnValue:
    response = redirect(_back(), 303)
    response.set_cookie("names", "" if current().shows_names else "shown", httponly=True, samesite="Strict")
    return response


def status() -> ResponseReturnValue:
    """An open page asks this now and then, which also keeps its claim."""
    visit = current()
    visit.desk.claims.renew(visit.browser)
    return Response(visit.status, mimetype="text/plain")


def work(handle: str) -> ResponseReturnValue:
    visit = current()
    student = visit.student(handle)
    documents = visit.desk.store.documents(visit.desk.keys.get(student) or abort(404))
    images = {d.stored: [Block("markdown", f"![]({PICTURE}{d.stored})")] for d in documents if _is_image(d.stored)}
    return visit.page("work.html", student=student, documents=documents, images=images)


def attachment(name: str) -> ResponseReturnValue:
    """Only ever saved, and never opened as one of our pages."""
    content = current().desk.store.picture(name) or abort(404)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, mimetype="application/octet-stream", headers=headers)


def _is_image(name: str) -> bool:
    return PurePosixPath(name).suffix in MEDIA_TYPES


def _back() -> str:
    place = request.form.get("back", "")
    return place if re.fullmatch(r"/(?!/|sign-in|undo|names)[\w/%?&=+.~-]*", place) else url_for("home")


_VIEWS: list[tuple[Callable[..., ResponseReturnValue], str, list[str]]] = [
    (home, "/", ["GET"]),
    (sign_in, "/sign-in", ["GET", "POST"]),
    (names, "/names", ["POST"]),
    (status, "/status", ["GET"]),
    (work, "/work/<handle>", ["GET"]),
    (attachment, "/file/<name>", ["GET"]),
]
