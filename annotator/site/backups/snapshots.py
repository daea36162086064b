"""The site's database to and from an SQLite file, whichever database the site uses."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLiteDatabase
from django.db.migrations.executor import MigrationExecutor

from annotator.models.link_index import LINK_INDEX_MODELS
from annotator.models.name_index import INDEX_MODELS
from annotator.site.database import fill_word_index
from ontology.errors import InputError

# The other apps hold what is made anew (permissions, content types) or is of the moment (tasks, failed sign-ins).
APPS = ("annotator", "sessions")
BATCH = 2000
# Left empty, since term review and counting fill them again.
INDEX_TABLES = [model._meta.db_table for model in (*LINK_INDEX_MODELS, *INDEX_MODELS)]


def write_snapshot(file: Path) -> None:
    """Write the database as it is at one moment, while people go on working."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(file)])
        with connect(file) as copy:
            if _empty_index(copy):
                copy.cursor().execute("VACUUM")
        return
    with connect(file) as copy, transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _migrate_copy(copy.alias, _applied(DEFAULT_DB_ALIAS))
        _copy_rows(DEFAULT_DB_ALIAS, copy.alias)


def migrate_snapshot(file: Path) -> None:
    """Migrate a snapshot from the version that wrote it to this one."""
    with connect(file) as copy:
        loader = MigrationExecutor(copy).loader
        if any(key[0] in APPS and key not in loader.graph.nodes for key in loader.applied_migrations):
            raise InputError("This backup was made by a later version of Nosograph; upgrade before you restore it.")
        _migrate_copy(copy.alias, loader.graph.leaf_nodes())
        if connection.vendor == "sqlite":  # PostgreSQL has an index of its own
            fill_word_index(copy.alias)


def load_snapshot(file: Path) -> None:
    """Make the site's database hold just what an up-to-date snapshot does: all of it or, on failure, none of it."""
    if connection.vendor == "sqlite":
        connection.close()
        connection.ensure_connection()
        with closing(sqlite3.connect(file)) as source, connection.wrap_database_errors:
            source.backup(connection.connection)
        _migrate_site()
        return
    _migrate_site()
    with connect(file) as source, transaction.atomic():
        _copy_rows(source.alias, DEFAULT_DB_ALIAS)
        fill_word_index(DEFAULT_DB_ALIAS)


def _migrate_site() -> None:
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _migrate_copy(alias: str, migrations: list[tuple[str, str]]) -> None:
    """To the last of each app in `APPS`. One of the task queue's migrations would write to the site's database."""
    MigrationExecutor(connections[alias]).migrate([last for last in dict(migrations).items() if last[0] in APPS])


def _applied(alias: str) -> list[tuple[str, str]]:
    loader = MigrationExecutor(connections[alias]).loader
    return sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)


def _copy_rows(source: str, target: str) -> None:
    """By the models as the source's migrations left them, so that a site can be saved before it is migrated."""
    apps = MigrationExecutor(connections[source]).loader.project_state(_applied(source)).apps
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label in APPS]
    tables = [model._meta.db_table for model in models]
    operations = connections[target].ops
    with transaction.atomic(using=target), connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), tables, allow_cascade=True):
            cursor.execute(statement)
        for model in (each for each in models if each._meta.db_table not in INDEX_TABLES):
            rows = model._base_manager.using(source).order_by("pk").iterator(BATCH)
            while batch := list(islice(rows, BATCH)):
                model._base_manager.using(target).bulk_create(batch)
        _empty_index(connections[target])  # its triggers have noted every row as a change
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _empty_index(database: BaseDatabaseWrapper) -> bool:
    """Return whether it held anything. A site that is yet to be migrated may have no such tables."""
    present, deleted = database.introspection.table_names(), 0
    with database.cursor() as cursor:
        for table in (each for each in INDEX_TABLES if each in present):
            cursor.execute(f"DELETE FROM {table}")
            deleted += cursor.rowcount
    return deleted > 0


@contextmanager
def connect(file: Path) -> Iterator[BaseDatabaseWrapper]:
    """An SQLite file as a second database."""
    alias = f"snapshot-{uuid.uuid4().hex}"
    wanted = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
    complete = connections.configure_settings({DEFAULT_DB_ALIAS: wanted})[DEFAULT_DB_ALIAS]
    connections[alias] = SQLiteDatabase(complete, alias)
    try:
        yield connections[alias]
    finally:
        connections[alias].close()
        del connections[alias]
