"""The stand-in as a running server: tokens, ETags and the rate limit around the routes."""

import logging
import socket
import threading
import time
from typing import Any

from flask import Flask, Response, g, request
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from gardener.demo.standin.api import api
from gardener.demo.standin.pages import pages
from gardener.demo.standin.rest import error, fail
from gardener.demo.standin.shapes import PREFIX
from gardener.demo.standin.state import Hub, Repository

HOURLY_LIMIT = 5000


class StandIn:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.port = hub, 0
        self.lock = threading.RLock()
        self.used = 0
        self.app = Flask(__name__)
        self.app.json.sort_keys = False  # type: ignore[attr-defined]
        self.app.url_value_preprocessor(_take_repository)
        self.app.before_request(self._begin)
        self.app.after_request(self._finish)
        self.app.teardown_request(self._release)
        self.app.register_error_handler(HTTPException, lambda cause: error(cause.code, cause.name))
        self.app.register_blueprint(api, url_prefix=PREFIX)
        self.app.register_blueprint(pages)

    @property
    def web_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        """The address of the API."""
        return self.web_url + PREFIX

    def start(self, port: int | None = None) -> None:
        """By default on the port it had before, and at first on any."""
        listener = socket.create_server(("127.0.0.1", self.port if port is None else port))
        # Flask's own server closes the connection after every answer.
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(self.app, self._sockets, sockets=[listener], threads=6)
        self.port = listener.getsockname()[1]
        self._thread = threading.Thread(target=self._server.run, name="stand-in", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()

    def clone_url(self, repository: Repository) -> str:
        return str(repository.path)

    def rate(self) -> dict[str, int]:
        """Reported as GitHub does, but never enforced."""
        used = self.used % HOURLY_LIMIT
        return {"limit": HOURLY_LIMIT, "used": used, "remaining": HOURLY_LIMIT - used, "reset": int(time.time()) + 3600}

    def changed(self) -> None:
        """Called after each write, for a subclass that keeps its state."""

    def authenticate(self) -> str | None:
        if request.authorization is None:
            return None if request.method == "GET" else fail(401, "Requires authentication")
        token = request.authorization.token or request.authorization.password or ""
        return self.hub.tokens.get(token) or fail(401, "Bad credentials")

    def _begin(self) -> None:
        g.locked = self.lock.acquire()
        g.standin, g.origin = self, request.host_url.rstrip("/")
        g.login = self.authenticate() if request.path.startswith("/api/") else None

    def _finish(self, response: Response) -> Response:
        if request.method == "GET" and response.status_code == 200:
            response.add_etag(weak=True)
            response.make_conditional(request)
        elif request.method != "GET" and response.status_code < 300:
            self.changed()
        self.used += response.status_code != 304
        response.headers.update({f"X-RateLimit-{key.title()}": str(value) for key, value in self.rate().items()})
        return response

    def _release(self, _: BaseException | None) -> None:
        if g.pop("locked", False):
            self.lock.release()


def _take_repository(_: str | None, values: dict[str, Any] | None) -> None:
    if values and "owner" in values:
        g.full_name = f"{values.pop('owner')}/{values.pop('name')}"
