"""`autograder mark`: serves one results folder until it is stopped."""

import contextlib
import logging
import secrets
import signal
import socket
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

from waitress.server import create_server

from autograder.files.archives import STORE
from autograder.gradebook.journal import JOURNAL
from autograder.gradebook.store import lock
from autograder.model.errors import UserError
from autograder.web.app import new_app
from autograder.web.desk import Desk
from autograder.web.follower import Follower
from autograder.web.guard import Guard, is_loopback


def mark_command(options: Namespace) -> bool:
    """Whether the folder's files were up to date at the end."""
    out = options.results
    if not ((out / JOURNAL).is_file() and (out / STORE).is_file()):
        fix = "run `autograder grade` with it as --out, which also brings an older folder up to date."
        raise UserError(f"{out} holds no results that can be marked", fix)
    served = (out / STORE).with_name("address")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(lock(out, "marking", f"{out} is being marked already"))
        except UserError as refusal:  # one server sees every marker, and so keeps them apart
            with contextlib.suppress(OSError):  # it may be another user's
                raise UserError(refusal.cause, f"join at {served.read_text()}") from None
            raise UserError(refusal.cause, "ask whoever started that for the address.") from None
        listener = stack.enter_context(_listen(options.host, options.port))
        desk = stack.enter_context(contextlib.closing(Desk(out)))
        follower = Follower(out, desk.tables)
        follower.entries = desk.journal.length
        guard = Guard(secrets.token_urlsafe(24), options.host, listener.getsockname()[1])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(new_app(desk, guard, follower), sockets=[listener], max_request_body_size=2**20)
        _keep_private(served, guard.address)
        stack.callback(served.unlink, missing_ok=True)

        follower.start()
        with contextlib.suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            _announce(options, guard.address)
            server.run()
        follower.finish()
    print(follower.problem or f"Every mark is saved, and the files in {out} are up to date.")
    return not follower.problem


def _announce(options: Namespace, address: str) -> None:
    print(f"Marking {options.results}. Each marker opens this address; Ctrl-C stops.\n{address}", flush=True)
    if not is_loopback(options.host):
        print("It is not encrypted: anyone on the network can read the work and the token.", flush=True)
    if not options.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UserError(f"Nothing can listen on {host}, port {port} ({error.strerror})", "choose another.") from None


def _keep_private(path: Path, text: str) -> None:
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    path.write_text(text)
