import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.contract.description import tool_file
from tests.support.browser import free_port


@contextmanager
def emulator_running(seed):
    """The third-party GitHub emulator. Yields its address."""
    port, script = free_port(), Path(__file__).with_name("emulate.mjs")
    command = ["node", script, tool_file("emulate/dist/api.js"), str(port), json.dumps(seed)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        assert node.stdout.readline() == "ready\n"
        yield f"http://127.0.0.1:{port}"
