"""The only tests that load the model, which is downloaded on first use."""

import math
import os
import subprocess
import sys
import threading
from wsgiref.simple_server import make_server

from memory.models import IndexEntry, IndexState
from memory.similar import embeddings, idle
from memory.similar.services import index_behind, index_update, similar_find
from tests.similar.tracker import issue_add, repository_make, traceback


def test_meaning_is_matched_without_shared_words_and_survives_a_restart(db, settings):
    settings.EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
    repository = repository_make()
    for title in ("Add a night theme", "Program freezes on launch", "Typo in the manual", "Printing skips pages"):
        issue_add(repository, title)
    issue = issue_add(repository, "App hangs during startup")
    assert index_behind(repository)
    assert index_update(repository) == ""
    assert not index_behind(repository)
    before, entries = similar_find(issue), set(IndexEntry.objects.values_list("pk"))
    assert before.matches[0].number == 2
    idle.release(math.inf)
    assert similar_find(issue) == before
    assert set(IndexEntry.objects.values_list("pk")) == entries

    issue_add(repository, "Loading an old file crashes", traceback())
    repeat = issue_add(repository, "Cannot open my archive", traceback(home="/opt"))
    score = similar_find(repeat).duplicate.score
    settings.EMBEDDING_MODEL = "off"
    assert similar_find(repeat).duplicate.score == score


def test_without_the_model_ranking_goes_on_and_says_so(db, settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    repository = repository_make()
    issue_add(repository, "Printing skips pages")
    similar = similar_find(issue_add(repository, "Pages are skipped"))
    assert similar.matches[0].number == 1
    assert "could not be loaded" in similar.notice
    assert IndexState.objects.get().notice == similar.notice


def test_a_download_that_hangs_is_waited_for_only_once(monkeypatch):
    released, attempts = threading.Event(), []
    monkeypatch.setattr(embeddings, "Embedder", lambda name: attempts.append(name) or (released.wait(60) and released))
    loader = embeddings.Loader("slow/model")
    assert [loader.get(0.05) for _ in range(3)] == [None] * 3
    assert (attempts, loader.problem) == (["slow/model"], "The embedding model is still downloading.")
    released.set()
    assert loader.get(60)
    assert loader.problem == ""


def test_a_hub_that_is_down_is_asked_once_and_the_replay_goes_on(tmp_path):
    asked = []

    def down(environ, respond):
        asked.append(environ["PATH_INFO"])
        respond("503 Service Unavailable", [])
        return []

    (path := tmp_path / "tracker").write_text('{"number": 1, "title": "Crash", "created_at": "2024-01-01"}')
    with make_server("127.0.0.1", 0, down) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "GARDENER_EMBEDDING_MODEL": "a/model"}
        environment = os.environ | environment | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        done = subprocess.run([sys.executable, "-m", "gardener", "replay", path], env=environment, capture_output=True)
        hub.shutdown()
    assert (done.returncode, len(done.stdout.splitlines()), len(asked)) == (0, 1, 1)
    assert done.stderr.decode().endswith("Issues are ranked by words and facts alone.\n")
