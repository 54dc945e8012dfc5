"""A Viser server that only its own page, on this computer, can talk to."""

import http
from collections.abc import Callable
from typing import Any
from unittest import mock

import viser
import websockets.asyncio.server

_HOST = "127.0.0.1"
_POLICY = "connect-src 'self' blob: data:; frame-ancestors 'none'"


class LocalServer(viser.ViserServer):
    def __init__(self, port: int) -> None:
        """It takes the next free port. Viser checks no origin, and has no hook for a check."""
        serve = websockets.asyncio.server.serve

        def guarded(*arguments: Any, process_request: Callable[..., Any], **options: Any) -> Any:
            return serve(*arguments, process_request=_guard(process_request), **options)

        with mock.patch.object(websockets.asyncio.server, "serve", guarded):
            super().__init__(_HOST, port, verbose=False)
        self.gui.configure_theme(show_logo=False, show_share_button=False, control_width="large")

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Viser would open a tunnel to the internet."""


def _guard(answer: Callable[..., Any]) -> Callable[..., Any]:
    def process(connection: Any, request: Any) -> Any:
        host = request.headers.get("Host", "")
        # Any port, for an SSH tunnel. Another name would be DNS rebinding.
        is_local = host.partition(":")[0] in (_HOST, "localhost")
        is_socket = "Upgrade" in request.headers
        is_own = request.headers.get("Origin") == f"http://{host}" or not is_socket
        # A query can point the page at another server, whose scripts would then be ours.
        is_plain = not any(part in request.path for part in ("?", "..", "//"))
        if not (is_local and is_own and is_plain):
            return connection.respond(http.HTTPStatus.FORBIDDEN, "Open the address as printed.\n")
        if response := answer(connection, request):
            response.headers["Content-Security-Policy"] = _POLICY
        return response

    return process
