import os
from pathlib import Path

import pytest

pytest_plugins = [f"tests.support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/[!_]*.py"))]


@pytest.fixture(scope="session")
def django_db_modify_db_settings_parallel_suffix(request):
    """Each test process has its own data folder, where the servers that it starts expect SQLite's usual file name."""
    if "TEST_DATABASE_URL" in os.environ:
        request.getfixturevalue("django_db_modify_db_settings_xdist_suffix")
