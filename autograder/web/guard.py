"""Lets in only those who have the token, and only from the app's own pages."""

import contextlib
import ipaddress
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Response, request

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_EVERYWHERE = ("0.0.0.0", "::", "")


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@dataclass(frozen=True)
class Guard:
    token: str
    host: str
    port: int

    @property
    def address(self) -> str:
        host = socket.gethostname() if self.host in _EVERYWHERE else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/?token={self.token}"

    @property
    def cookie(self) -> str:
        """A browser sends a host's cookies to all its ports."""
        return f"token-{self.port}"

    def refusal(self) -> Response | None:
        has_token = self._is_token(request.args.get("token", ""))
        site, origin = request.headers.get("Sec-Fetch-Site", "none"), request.headers.get("Origin")
        is_visit = request.method == "GET" and has_token and request.headers.get("Sec-Fetch-Dest") == "document"
        if not self._is_own_name(request.headers.get("Host", "")):
            reason = "This is not the server's own name."
        elif origin not in (None, request.host_url.rstrip("/")) or not (site in ("same-origin", "none") or is_visit):
            reason = "Another site cannot use this app."
        elif not (has_token or self._is_token(request.cookies.get(self.cookie, ""))):
            reason = "Open the address that `autograder mark` printed, with its token."
        elif request.method != "GET" and not origin:  # every browser names it
            reason = "A change must come from the app's own page."
        else:
            return None
        return Response(reason, 403, mimetype="text/plain")

    def seal(self, response: Response) -> Response:
        if response.status_code != 403 and self._is_token(request.args.get("token", "")):
            response.set_cookie(self.cookie, self.token, httponly=True, samesite="Strict")
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self.token.encode())

    def _is_own_name(self, header: str) -> bool:
        """Another site can point its own name at this machine. Any port will do, since a tunnel may change it."""
        with contextlib.suppress(ValueError):
            name = urlsplit(f"//{header}").hostname or ""
            if "@" not in header and (is_loopback(name) or name == self.host.lower()):
                return True
            if self.host in _EVERYWHERE:
                return name in (socket.gethostname().lower(), socket.getfqdn().lower()) or bool(
                    ipaddress.ip_address(name)
                )
        return False
