from pathlib import Path

from tests.effects.table import PAGE, page_current, product_kinds


def test_the_table_in_the_docs_is_current():
    assert PAGE.read_text() == page_current(), "Run: python -m tests.effects.table"
    assert all(f"| `{kind}` |" in PAGE.read_text() for kind in product_kinds())


def test_every_kind_in_the_package_is_tested_and_has_a_schema():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    for kind, effect in product_kinds().items():
        assert effect.model_json_schema()["properties"]
        # Commands are tested with the sandbox.
        assert f'"{kind}"' in tests or effect.command or not effect.__module__.startswith("approvals.")
