from django.db import connection

from gardener.operations.backups import _attached


def test_migrating_a_backup_leaves_the_live_database_alone(django_db_blocker, tmp_path):
    def refuse(execute, sql, *_):
        raise AssertionError(f"A migration lacks .using(editor.connection.alias): {sql}")

    with django_db_blocker.unblock(), connection.execute_wrapper(refuse), _attached(tmp_path / "backup"):
        pass
