import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError, IntegrityError

from db import labels, media, settings
from db.database import FORMAT, Database, StorageError
from db.records import NewLabel
from db.schema import metadata

LABEL = NewLabel("first", "label", 1, 1, 0, 0, "queried", score="12", coded_aus=(12,))


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "study.db")) as database:
        database.migrate()
        with database.write() as connection:
            labels.coder_id(connection, "coder")
            media.add_media(connection, "content", 10, False, 1)
            labels.append(connection, [LABEL])
        yield database


def test_the_migrations_make_the_schema(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == FORMAT
        assert compare_metadata(context, metadata) == []


def test_commits_reach_the_disk_and_readers_do_not_block(database):
    with database.write() as connection:
        pragmas = [
            connection.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous", "foreign_keys")
        ]
        labels.append(connection, [replace(LABEL, uuid="second", frame=1)])
        with database.read() as reader:
            assert labels.count_labelled(reader) == 1
    assert pragmas == ["wal", 2, 1]


@pytest.mark.parametrize("statement", ["UPDATE labels SET score = '0'", "DELETE FROM labels"])
def test_labels_cannot_be_changed(database, statement):
    with pytest.raises((DBAPIError, StorageError), match="append-only"), database.write() as connection:
        connection.execute(text(statement))


@pytest.mark.parametrize(
    "fault", [{"uuid": "first"}, {"score": None}, {"media_id": 9}, {"draw": "guessed"}, {"frame": -1}]
)
def test_the_schema_refuses_a_faulty_label_and_the_whole_transaction_with_it(database, fault):
    with pytest.raises(IntegrityError), database.write() as connection:
        labels.append(connection, [replace(LABEL, uuid="good", frame=1), replace(LABEL, **{"uuid": "bad"} | fault)])
    with database.read() as connection:
        assert len(labels.standing(connection)) == 1


def test_an_undone_label_no_longer_stands(database):
    with database.write() as connection:
        labels.append(connection, [replace(LABEL, uuid="undo", kind="undo", score=None, undoes_id=1)])
        assert labels.standing(connection) == []
        assert labels.by_uuid(connection, "first").score == "12"


def test_writers_that_read_first_lose_no_update(database):
    def count_up(_):
        with database.write() as connection:
            settings.write(connection, {"count": settings.read(connection).get("count", 0) + 1})

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, range(40)))
    with database.read() as connection:
        assert settings.read(connection)["count"] == 40


def test_a_study_from_a_newer_release_is_refused(database):
    with closing(sqlite3.connect(database.path, isolation_level=None)) as raw:
        raw.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer release"):
        database.migrate()
