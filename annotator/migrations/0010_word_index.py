"""The full-text index, each passage's number of words, and each document's.

The index is left empty. `annotator.site.database.fill_word_index` fills it after the last migration.
"""

from typing import Any

from django.db import migrations, models

BATCH = 2000
WATCHED = ("corpus_id", "document_id", "number", "is_excluded", "word_count")
SIZES = """CREATE TABLE annotator_documentsize (
    corpus_id bigint NOT NULL, document_id bigint NOT NULL, passages bigint NOT NULL, words bigint NOT NULL,
    PRIMARY KEY (corpus_id, document_id)
)"""


def add_sizes(rows: str) -> str:
    """`rows` gives a corpus, a document, and the passages and words that it gains."""
    return f"""INSERT INTO annotator_documentsize {rows} ON CONFLICT (corpus_id, document_id) DO UPDATE
        SET passages = annotator_documentsize.passages + excluded.passages,
            words = annotator_documentsize.words + excluded.words"""


def gains(sign: str, row: str, source: str = "") -> str:
    return f"""SELECT {row}.corpus_id, {row}.document_id, {sign}1 AS passages, {sign}{row}.word_count AS words {source}
        WHERE {row}.number IS NOT NULL AND NOT {row}.is_excluded"""


def by_document(*rows: str) -> str:
    return f"""SELECT corpus_id, document_id, SUM(passages), SUM(words) FROM ({" UNION ALL ".join(rows)}) AS gains
        GROUP BY 1, 2 HAVING SUM(passages) <> 0 OR SUM(words) <> 0 ORDER BY 1, 2"""


def sqlite_triggers() -> list[str]:
    """A later migration that makes SQLite rebuild the table of passages must run these again."""
    added = add_sizes(gains("+", "NEW"))
    taken = f"""{add_sizes(gains("-", "OLD"))}; DELETE FROM annotator_documentsize
        WHERE corpus_id = OLD.corpus_id AND document_id = OLD.document_id AND passages = 0"""
    changed = " OR ".join(f"OLD.{column} IS NOT NEW.{column}" for column in WATCHED)
    return [
        f"CREATE TRIGGER words_insert AFTER INSERT ON annotator_passage BEGIN {added}; END",
        f"CREATE TRIGGER words_update AFTER UPDATE ON annotator_passage WHEN {changed} BEGIN {added}; {taken}; END",
        f"""CREATE TRIGGER words_delete AFTER DELETE ON annotator_passage
            BEGIN {taken}; DELETE FROM annotator_wordindex WHERE rowid = OLD.id; END""",
    ]


def sqlite_schema() -> list[str]:
    return [
        f"{SIZES} WITHOUT ROWID",
        """CREATE VIRTUAL TABLE annotator_wordindex
            USING fts5(tokens, tokenize = "ascii tokenchars '-+~=!.'", columnsize = 0)""",
        "CREATE VIRTUAL TABLE annotator_wordindex_places USING fts5vocab(annotator_wordindex, instance)",
        *sqlite_triggers(),
    ]


def postgresql_schema() -> list[str]:
    """Its triggers run once a statement: to update one row for each passage of a long book takes quadratic time."""
    added, taken = gains("+", "new_rows", "FROM new_rows"), gains("-", "old_rows", "FROM old_rows")
    emptied = """DELETE FROM annotator_documentsize
        WHERE (corpus_id, document_id) IN (SELECT corpus_id, document_id FROM old_rows) AND passages = 0"""
    unindexed = "DELETE FROM annotator_wordindex WHERE passage_id IN (SELECT id FROM old_rows)"
    old_rows, new_rows = "OLD TABLE AS old_rows", "NEW TABLE AS new_rows"
    triggers = {
        "insert": (f"REFERENCING {new_rows}", [add_sizes(by_document(added))]),
        "update": (f"REFERENCING {old_rows} {new_rows}", [add_sizes(by_document(added, taken)), emptied]),
        "delete": (f"REFERENCING {old_rows}", [add_sizes(by_document(taken)), emptied, unindexed]),
        "truncate": ("", ["TRUNCATE annotator_wordindex, annotator_documentsize"]),
    }
    statements = [
        SIZES,
        "CREATE TABLE annotator_wordindex (passage_id bigint PRIMARY KEY, tokens text NOT NULL)",
        # The cost keeps the planner from working it out for each row, in place of asking the index.
        """CREATE FUNCTION token_vector(tokens text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10000
            AS $$ BEGIN RETURN array_to_tsvector(string_to_array(trim(tokens), '  ')); END $$""",
        "CREATE INDEX word_tokens ON annotator_wordindex USING gin (token_vector(tokens))",
    ]
    for event, (tables, body) in triggers.items():
        statements += [
            f"""CREATE FUNCTION words_{event}() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN {"; ".join(body)}; RETURN NULL; END $$""",
            f"""CREATE TRIGGER words_{event} AFTER {event} ON annotator_passage {tables}
                FOR EACH STATEMENT EXECUTE FUNCTION words_{event}()""",
        ]
    return statements


def create_index(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection
    for statement in sqlite_schema() if database.vendor == "sqlite" else postgresql_schema():
        schema_editor.execute(statement, None)
    schema_editor.execute(f"INSERT INTO annotator_documentsize {by_document(gains('+', 'p', 'FROM annotator_passage p'))}")


def drop_index(apps: Any, schema_editor: Any) -> None:
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    for event in ("insert", "update", "delete", "truncate"):
        drop = f"DROP TRIGGER IF EXISTS words_{event}" if is_sqlite else f"DROP FUNCTION words_{event}() CASCADE"
        schema_editor.execute(drop)
    schema_editor.execute("DROP TABLE annotator_wordindex_places" if is_sqlite else "DROP FUNCTION token_vector CASCADE")
    schema_editor.execute("DROP TABLE annotator_wordindex")
    schema_editor.execute("DROP TABLE annotator_documentsize")


def count_words(apps: Any, schema_editor: Any) -> None:
    passages = apps.get_model("annotator", "Passage").objects.using(schema_editor.connection.alias).order_by("pk")
    last = 0
    with schema_editor.connection.cursor() as cursor:
        while rows := list(passages.filter(pk__gt=last).values_list("pk", "text")[:BATCH]):
            counts = [(len(text.split()), pk) for pk, text in rows]
            cursor.executemany("UPDATE annotator_passage SET word_count = %s WHERE id = %s", counts)
            last = rows[-1][0]


class Migration(migrations.Migration):
    dependencies = [("annotator", "0009_name_index_triggers")]

    operations = [
        # `AddField` would make SQLite copy the whole table, and drop its triggers.
        migrations.RunSQL(
            "ALTER TABLE annotator_passage ADD COLUMN word_count integer NOT NULL DEFAULT 0 CHECK (word_count >= 0)",
            "ALTER TABLE annotator_passage DROP COLUMN word_count",
            state_operations=[
                migrations.AddField(
                    model_name="passage",
                    name="word_count",
                    field=models.PositiveIntegerField(
                        default=0, editable=False, help_text="A word is what stands between spaces."
                    ),
                )
            ],
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                fields=["corpus", "id", "is_excluded", "number", "document", "word_count"], name="counting"
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("columns", {}), _negated=True), fields=["corpus", "number"], name="with_own_columns"
            ),
        ),
        migrations.RunPython(count_words, migrations.RunPython.noop),
        migrations.RunPython(create_index, drop_index),
    ]
