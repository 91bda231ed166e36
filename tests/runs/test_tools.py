import pytest

from gardener.runs import tools
from memory.errors import GardenerError
from memory.tracker.checkout import Checkout


@pytest.mark.parametrize(("pattern", "words"), [("(", "git grep failed"), (r"(a*)*(a*)*\1\2b\1\2c", "took more")])
def test_a_bad_or_endless_search_goes_back_to_the_model(github, connect, monkeypatch, pattern, words):
    monkeypatch.setattr(tools, "SEARCH_SECONDS", 0.5 if "more" in words else 60)
    repository = connect(github.repository("acme/widgets", {"long.txt": "a" * 300 + "b" + "a" * 299 + "xc"}))
    with pytest.raises(GardenerError, match=words):
        tools.files_search(Checkout(repository), repository.head, pattern)
