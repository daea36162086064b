"""The full-text index, and each document's number of words, in SQLite and in PostgreSQL.

Neither table is a model. A passage is indexed in the transaction that inserts it, and its text never changes;
the triggers of migration 0010 do all the rest. Passages are indexed whether they are excluded or removed or not.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BooleanField, F, Func, Q
from django.db.models.expressions import RawSQL

from annotator.fulltext.tokens import AllOf, Condition, Token, Tokenizer
from annotator.models.number_columns import Numbers, as_columns, select_columns
from ontology.grouping import batched
from ontology.languages import DEFAULT_LANGUAGE, load_language

TABLE = "annotator_wordindex"
SIZES = "annotator_documentsize"
BATCH = 2000  # passages
TOKENS_AT_ONCE = 200  # SQLite takes 500 parts in a compound SELECT
LAST_CHARACTER = "\U0010ffff"
# The passages of one corpus that are included, which the index "counting" tells without their rows.
INCLUDED = "passage.corpus_id = %s AND NOT passage.is_excluded AND passage.number IS NOT NULL"


def add(database: BaseDatabaseWrapper, passages: Iterable[tuple[int, str]]) -> None:
    """Each is a new passage's id and text."""
    rows = [(pk, _tokenizer().tokens(text)) for pk, text in passages]
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {TABLE} (rowid, tokens) VALUES (%s, %s)", rows)
        else:
            # Each token has a space of its own on both sides, by which `replace` can count it.
            spaced = [f" {tokens.replace(' ', '  ')} " for _, tokens in rows]
            statement = f"INSERT INTO {TABLE} SELECT * FROM unnest(%s::bigint[], %s::text[])"
            cursor.execute(statement, [[pk for pk, _ in rows], spaced])


def is_unfilled(database: BaseDatabaseWrapper) -> bool:
    """As a migration or a copy of the rows leaves it. The first passage tells, since it is filled all at once."""
    key = "rowid" if database.vendor == "sqlite" else "passage_id"
    with database.cursor() as cursor:
        cursor.execute(
            f"SELECT 1 FROM annotator_passage AS passage WHERE id = (SELECT MIN(id) FROM annotator_passage) "
            f"AND NOT EXISTS (SELECT 1 FROM {TABLE} WHERE {key} = passage.id)"
        )
        return cursor.fetchone() is not None


def rebuild(database: BaseDatabaseWrapper) -> None:
    """Index every passage afresh, in a transaction. No migration may call this, since it follows the newest schema."""
    last = 0
    with database.cursor() as cursor:
        cursor.execute(f"DELETE FROM {TABLE}")
        while True:
            cursor.execute("SELECT id, text FROM annotator_passage WHERE id > %s ORDER BY id LIMIT %s", [last, BATCH])
            if not (rows := cursor.fetchall()):
                break
            add(database, rows)
            last = rows[-1][0]
    compact(database)


def compact(database: BaseDatabaseWrapper) -> None:
    """FTS5 keeps a deleted passage's words until its segments are merged. PostgreSQL's VACUUM does this itself."""
    if database.vendor == "sqlite":
        with database.cursor() as cursor:
            cursor.execute(f"INSERT INTO {TABLE} ({TABLE}) VALUES ('optimize')")


def meeting(database: BaseDatabaseWrapper, condition: Condition) -> Q:
    """A filter for passages."""
    if database.vendor == "sqlite":
        return Q(pk__in=RawSQL(f"SELECT rowid FROM {TABLE} WHERE {TABLE} MATCH %s", [_fts5_query(condition)]))
    # Until it has statistics on a new corpus, PostgreSQL would run a subquery again for each of its passages.
    with database.cursor() as cursor:
        statement = f"SELECT ARRAY(SELECT passage_id FROM {TABLE} WHERE token_vector(tokens) @@ %s::tsquery)::text"
        cursor.execute(statement, [_tsquery(condition)])
        ids = RawSQL("%s::bigint[]", cursor.fetchone())
    return Q(Func(F("pk"), ids, template="%(expressions)s)", arg_joiner=" = ANY(", output_field=BooleanField()))


def count_tokens(database: BaseDatabaseWrapper, corpus_id: int, tokens: Sequence[Token]) -> Numbers:
    """The included passages that have any, their documents, and how many. Several for one passage add up."""
    count = _count_in_sqlite if database.vendor == "sqlite" else _count_in_postgresql
    parts = [count(database, corpus_id, few) for few in batched(tokens, TOKENS_AT_ONCE)]
    return np.hstack([as_columns([], 3), *parts])


def document_sizes(database: BaseDatabaseWrapper, corpus_id: int) -> Numbers:
    """The documents that have included passages, the number of those, and their words'."""
    statement = f"SELECT document_id, passages, words FROM {SIZES} WHERE corpus_id = %s"
    return select_columns(database, statement, [corpus_id], 3)


def _count_in_sqlite(database: BaseDatabaseWrapper, corpus_id: int, tokens: Sequence[Token]) -> Numbers:
    """It lists a passage once for each place."""
    values: list[Any] = []
    for token in tokens:
        values += [token.text, token.text + LAST_CHARACTER] if token.is_prefix else [token.text]
    tests = ("term >= %s AND term <= %s" if token.is_prefix else "term = %s" for token in tokens)
    places = " UNION ALL ".join(f"SELECT doc FROM {TABLE}_places WHERE {test}" for test in tests)
    statement = (
        f"SELECT passage.id, passage.document_id FROM ({places}) AS found "
        f"CROSS JOIN annotator_passage AS passage INDEXED BY counting ON passage.id = found.doc WHERE {INCLUDED}"
    )
    passages, documents = select_columns(database, statement, [*values, corpus_id], 2)
    return np.vstack([passages, documents, np.ones_like(passages)])


def _count_in_postgresql(database: BaseDatabaseWrapper, corpus_id: int, tokens: Sequence[Token]) -> Numbers:
    values: list[Any] = []
    for token in tokens:
        needle = f" {token.text}" if token.is_prefix else f" {token.text} "
        values += [needle, f"{needle}x"]
    hits = " + ".join(["(octet_length(replace(tokens, %s, %s)) - octet_length(tokens))"] * len(tokens))
    # OFFSET makes it begin with the index, whatever its statistics say.
    statement = (
        f"SELECT passage.id, passage.document_id, {hits} FROM {TABLE} AS found, "
        f"LATERAL (SELECT * FROM annotator_passage WHERE id = found.passage_id OFFSET 0) AS passage "
        f"WHERE token_vector(tokens) @@ %s::tsquery AND {INCLUDED}"
    )
    return select_columns(database, statement, [*values, " | ".join(map(_tsquery, tokens)), corpus_id], 3)


def _fts5_query(condition: Condition) -> str:
    if isinstance(condition, Token):
        return '"{}"{}'.format(condition.text.replace('"', '""'), "*" if condition.is_prefix else "")
    operator = " AND " if isinstance(condition, AllOf) else " OR "
    return f"({operator.join(map(_fts5_query, condition))})"


def _tsquery(condition: Condition) -> str:
    if isinstance(condition, Token):
        quoted = condition.text.replace("\\", "\\\\").replace("'", "''")
        return f"'{quoted}':*" if condition.is_prefix else f"'{quoted}'"
    operator = " & " if isinstance(condition, AllOf) else " | "
    return f"({operator.join(map(_tsquery, condition))})"


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer(load_language(DEFAULT_LANGUAGE))


def count_included(database: BaseDatabaseWrapper, corpus_id: int) -> int:
    """A corpus's passages that are not excluded."""
    with database.cursor() as cursor:
        cursor.execute(f"SELECT SUM(passages) FROM {SIZES} WHERE corpus_id = %s", [corpus_id])
        return int(cursor.fetchone()[0] or 0)
