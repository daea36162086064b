import sqlite3

import pytest

from annotator.files.temporary_database import TemporaryDatabase

SCHEMA = "CREATE TABLE terms (text); CREATE INDEX by_text ON terms (text)"


def test_each_database_has_its_own_rows():
    with TemporaryDatabase(SCHEMA) as one, TemporaryDatabase(SCHEMA) as other:
        one.execute("INSERT INTO terms VALUES ('phthisis')")
        assert one.value("SELECT text FROM terms WHERE text > ?", ["a"]) == "phthisis"
        assert other.value("SELECT text FROM terms") is None


def test_an_error_closes_it_and_is_passed_on():
    with pytest.raises(KeyError), TemporaryDatabase(SCHEMA) as database:
        raise KeyError
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        database.value("SELECT 1")
