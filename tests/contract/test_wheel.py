"""The main job from the command line: an installed wheel, against a GitHub emulator that somebody else wrote."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from urllib.parse import urljoin

import pytest
import requests

from gardener.demo.sample import NAME, sample_create
from gardener.demo.standin.state import Hub
from tests import ROOT
from tests.contract.emulate import emulator_running
from tests.support.browser import free_port


class Emulator:
    def __init__(self, url):
        self.url = url

    def call(self, method, path, body=None, *, person="maintainer"):
        headers = {"Authorization": f"token {person}-token"}
        answer = requests.request(method, f"{self.url}/repos/{NAME}/{path}", json=body, headers=headers)
        answer.raise_for_status()
        return answer.json() if answer.content else None

    def comments(self, number):
        return self.call("GET", f"issues/{number}/comments")

    def labels(self, number):
        return {label["name"] for label in self.call("GET", f"issues/{number}")["labels"]}


@pytest.fixture
def emulator():
    (owner, name), people = NAME.split("/"), ("maintainer", "reporter")
    seed = {
        "tokens": {f"{login}-token": {"login": login, "scopes": ["repo", "user"]} for login in people},
        "github": {
            "users": [{"login": login} for login in people],
            "orgs": [{"login": owner, "members": [{"login": "maintainer", "role": "admin"}]}],
            "repos": [{"owner": owner, "name": name}],
        },
    }
    with emulator_running(seed) as url:
        yield Emulator(url)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `gardener` program of a new environment that has the wheel, and borrows this one's dependencies."""
    folder = tmp_path_factory.mktemp("wheel")

    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], cwd=folder, check=True)

    python("build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    python("venv", "--without-pip", "env")
    python("pip", "--python", "env/bin/python", "install", "--quiet", "--no-deps", "--no-index", *folder.glob("*.whl"))
    # A folder named in a .pth file has its own .pth files ignored, so an editable install of the checkout stays out.
    [packages] = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(map(sysconfig.get_path, ("purelib", "platlib"))))
    return folder / "env/bin/gardener"


@pytest.fixture
def outside(tmp_path):
    """Options for a process that can find nothing of the checkout."""
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DATABASE_URL")}
    env |= {"GARDENER_HOME": str(tmp_path / "home"), "GITHUB_TOKEN": "maintainer-token"}
    return {"cwd": tmp_path, "env": env, "text": True}


def test_the_main_job(emulator, installed, outside, tmp_path, migrated):
    def gardener(*arguments, status=0):
        done = subprocess.run([installed, *map(str, arguments)], capture_output=True, **outside)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    def pending(*kinds):
        cards = gardener("cards", NAME, "--json")
        return [[(card["number"], card["id"]) for card in cards if card["kind"] == kind] for kind in kinds]

    (tmp_path / "home").mkdir()
    shutil.copy(migrated, tmp_path / "home")  # The demo, below, shows that the wheel can make its own.
    sample = sample_create(Hub(folder=tmp_path))
    existing = {label["name"] for label in emulator.call("GET", "labels")}
    for name in sample.catalogue.keys() - existing:
        emulator.call("POST", "labels", {"name": name, "color": "ededed"})
    for number in (2, 6, 5):  # They become #1, a true crash; #2, a false report; and #3, another crash.
        emulator.call("POST", "issues", sample.issues[number].model_dump(include={"title", "body"}), person="reporter")

    assert "3 issues" in gardener("add", NAME, "--api-url", emulator.url, "--clone-url", sample.path)
    gardener("triage", NAME, "--open")
    scripts = dict(*pending("bash"))
    gardener("approve", scripts[1], scripts[2])
    gardener("deny", scripts[3])
    assert not any(emulator.comments(number) or emulator.labels(number) for number in (1, 2, 3))

    comments, labels = pending("issue.comment.create", "issue.label.add")
    replies = dict(comments)
    gardener("approve", replies[1], *(card for number, card in labels if number == 1))
    gardener("approve", replies[1])
    gardener("deny", replies[2], "--note", "I will answer this myself")
    rulings = {ruling["number"]: ruling for ruling in gardener("recall", NAME, "--json")}
    assert {number: (ruling["verdict"], ruling["reply"]) for number, ruling in rulings.items()} == {
        1: ("reproduced", "posted"),
        2: ("not_reproduced", "denied-not-posted"),
        3: ("inconclusive", "none"),
    }
    [comment] = emulator.comments(1)
    assert rulings[1]["proof"] in comment["body"]
    assert rulings[1]["revision"] == sample.git.resolve("main")
    assert {"bug", "reproduced"} <= emulator.labels(1)
    assert emulator.comments(2) == []
    assert rulings[1]["proof"] in gardener("digest", NAME)

    cards = gardener("cards", "--all", "--json")
    gardener("triage", NAME)
    assert gardener("cards", "--all", "--json") == cards


def test_the_wheel_holds_the_pages_and_the_sample(installed, outside):
    with subprocess.Popen([installed, "demo", "--port", str(free_port())], stdout=subprocess.PIPE, **outside) as demo:
        try:
            addresses = (found[0] for line in demo.stdout if (found := re.search(r"http://\S+", line)))
            for address in (next(addresses), next(addresses)):  # the stand-in's issues, then the sign-in link
                page = requests.get(address)
                styles = re.findall(r'rel="stylesheet" href="([^"]+)"', page.text)
                assert page.ok and styles
                assert all(requests.get(urljoin(address, style)).ok for style in styles)
        finally:
            demo.terminate()
