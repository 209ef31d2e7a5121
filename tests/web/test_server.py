"""The server: whom it lets in, and what survives it."""

import contextlib
import http.client
import itertools
import random
import re
import threading
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from support import autograder, column

from autograder.web.ordering import like_together


def ask(server, path, method="GET", body=None, **headers):
    """As a signed-in browser would, unless the headers say otherwise. Gives the status, the headers and the text."""
    address = urlsplit(server.address)
    usual = {"Cookie": f"token-{address.port}={address.query[6:]}; marker=1%20first", "Origin": server.root}
    usual["Content-Type"] = "application/x-www-form-urlencoded"
    sent = {name.replace("_", "-"): value for name, value in (usual | headers).items() if value}
    with contextlib.closing(http.client.HTTPConnection(address.hostname, address.port)) as connection:
        connection.request(method, path, body and urlencode(body), sent)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def test_only_its_own_pages_with_its_token_get_in(graded, serve):
    graded({"a": "Private."})
    server = serve()
    token = server.address.partition("/?")[2]
    assert [c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"] == [
        "127.0.0.1"
    ]
    assert ask(server, "/")[0] == ask(server, f"/?{token}", Cookie="")[0] == 200
    assert ask(server, f"/?{token}", Origin="", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200
    refused = [
        ("/", {"Cookie": "marker=1%20first"}),
        ("/static/keys.js", {"Cookie": ""}),
        ("/?token=wrong", {"Cookie": ""}),
        (f"/?{token}", {"Host": "elsewhere.example", "Origin": ""}),
        (f"/?{token}", {"Host": "127.0.0.1.example", "Origin": ""}),
        ("/students", {"Origin": "", "Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "document"}),
        (f"/?{token}", {"Origin": "", "Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"}),
        *(("/undo", {"method": "POST", "Origin": origin}) for origin in ("http://127.0.0.1:1", "null", "")),
    ]
    for path, request in refused:
        status, headers, _ = ask(server, path, **request)
        assert status == 403 and "Set-Cookie" not in headers, (path, request)
    assert "default-src 'none'" in ask(server, "/")[1]["Content-Security-Policy"]
    assert ask(server, "/names", "POST", {"back": "//elsewhere.example"})[1]["Location"] == "/"
    assert {ask(server, path)[0] for path in ("/work/x", "/question/x/all", "/file/x", "/failures/x")} == {404}
    second = autograder("mark", "out", "--no-browser")
    assert second.returncode == 2 and server.address in second.stderr


def test_a_folder_without_results_is_refused(tmp_path):
    run = autograder("mark", tmp_path)
    assert run.returncode == 2 and "run `autograder grade`" in run.stderr and not list(tmp_path.iterdir())


def test_whatever_was_shown_as_saved_survives_a_kill_and_no_save_is_half_done(graded, serve):
    graded({f"s{number}": "Same." for number in range(6)})
    chance, saved, sent = random.Random(0), 0, 0

    def mark_on(server):
        nonlocal saved, sent
        path = ask(server, "/question/why/all")[2].split('<tr><td><a href="')[1].split('"')[0]
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                form = dict(re.findall(r'name="(seen|fields)" value="(\w+)"', ask(server, path)[2]))
                sent += 1
                assert ask(server, path, "POST", form | {"points": sent / 1000})[0] == 303
                saved = sent

    for _ in range(3):
        server = serve()
        threading.Timer(chance.uniform(0.4, 0.7), server.process.kill).start()
        mark_on(server)
        server.process.wait()
        serve().stop()
        [mark] = set(column("why").values())
        assert saved <= round(float(mark or 0) * 1000) <= sent
    assert saved


@pytest.mark.parametrize("size", [60, 2400])
def test_like_answers_come_together(size):
    chance = random.Random(size)
    topics = [chance.randrange(4) for _ in range(size)]
    texts = [
        " ".join([*(f"topic{t}_{chance.randrange(12)}" for _ in range(12)), "the", f"own{chance.random()}"])
        for t in topics
    ]
    order = like_together(texts)
    assert sorted(order) == list(range(size))
    assert sum(topics[one] != topics[other] for one, other in itertools.pairwise(order)) < 4 + size / 100
