"""Plain commands on a workspace: a commit plus a patch."""

import pytest

from approvals.sandbox.choice import NoSandbox, sandbox_find
from approvals.sandbox.job import Watcher
from approvals.sandbox.workshop import Workshop


@pytest.fixture
def run(history, bubblewrap):
    made = history({"a.txt": "one\n", "gone.txt": "", ".gitignore": "*.log\n"})
    return lambda script, patch="": Workshop(made.checkout, bubblewrap).command(
        script, made.head, Watcher(), patch=patch
    )


@pytest.mark.parametrize("content", ["two", r"caf\351", r"\000\001", "crlf\\r"])
def test_changes_come_back_as_a_patch_that_restores_their_bytes(run, content):
    first, patch = run(rf"printf '{content}\n' >>a.txt; rm gone.txt; touch new x.log; cksum a.txt; exit 4")
    second, again = run("cksum a.txt; git status --short; ls", patch)
    assert (first.exit_status, again) == (4, patch)
    assert second.output == first.output + "M  a.txt\nR  gone.txt -> new\na.txt\nnew\n"


def test_the_sandboxs_git_is_its_own(run):
    assert run("git tag v9 && git commit -q --allow-empty -m mine && git log --format=%s")[0].output == "mine\nChange\n"
    assert run("git tag; git log --format=%s")[0].output == "Change\n"


def test_a_container_can_read_a_history_that_only_its_owner_could(history, podman, monkeypatch):
    made = history({"a.txt": ""})
    (made.checkout.path / "objects").chmod(0o700)
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    assert Workshop(made.checkout, podman).command("git log --format=%s", made.head, Watcher())[0].output == "Change\n"


@pytest.mark.parametrize(
    ("script", "patch", "problem"),
    [
        ("head -c 5M /dev/urandom >big", "", "larger than 4 MB"),
        ("rm -rf .git", "", "could not be collected"),
        ("true", "nonsense", "No valid patches"),
    ],
)
def test_no_patch_is_better_than_half_of_one(run, script, patch, problem):
    finished, result = run(script, patch)
    assert result is None and problem in finished.problem


@pytest.mark.parametrize(
    ("setting", "fix"),
    [("none", "Remove that setting"), ("bash", "Set it to auto"), ("docker --context=absent", "apt install docker.io")],
)
def test_without_a_sandbox_the_message_gives_the_fix(settings, monkeypatch, setting, fix):
    settings.SANDBOX = setting
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NoSandbox, match=fix):
        sandbox_find()
