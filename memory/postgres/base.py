"""PostgreSQL, with idle connections that outlive a restart of the server."""

import time
from contextlib import suppress
from selectors import EVENT_READ, DefaultSelector

from django.db import OperationalError
from django.db.backends.postgresql import base

RECONNECT_SECONDS = 10


class DatabaseWrapper(base.DatabaseWrapper):
    def close_if_health_check_failed(self) -> None:
        """Django asks before each query. Between transactions nothing is lost by connecting again."""
        if self.connection is None or self.in_atomic_block or not self._hung_up():
            return
        self.close()
        deadline = time.monotonic() + RECONNECT_SECONDS
        while time.monotonic() < deadline:
            with suppress(OperationalError):
                self.ensure_connection()
                return
            time.sleep(0.2)

    def _hung_up(self) -> bool:
        """The server seldom speaks unasked except to say goodbye, so a sound connection costs no round trip."""
        if self.connection.closed:
            return True
        with DefaultSelector() as selector:
            selector.register(self.connection.fileno(), EVENT_READ)
            return bool(selector.select(0)) and not self.is_usable()
