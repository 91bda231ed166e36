import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.cache import cache

from memory.tracker import github_app


@pytest.fixture(autouse=True)
def _nothing_remembered():
    cache.clear()
    github_app._read_tokens.clear()


@pytest.fixture
def models_api(settings):
    """Anthropic's list of models, which accepts the key `sk-ant-right`."""

    class Models(BaseHTTPRequestHandler):
        def do_GET(self):
            status = 401 if "sk-ant-right" not in str(self.headers) else 404 if "unknown" in self.path else 200
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"data": [], "has_more": False, "id": "claude"}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Models) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.MODEL_URL = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()
