"""Triggers that note, in `IndexChange` and `RuleChange`, every write which bears on the index of names.

A trigger's body names no table but those, so SQLite can still rebuild any other.
"""

from collections.abc import Iterator
from typing import Any

from django.db import migrations

NOTE = "INSERT INTO annotator_indexchange (corpus, run, document, passage, is_addition) SELECT "
NOTE_TERM = "INSERT INTO annotator_rulechange (corpus, term) SELECT "
SPAN_COLUMNS = ("run_id", "passage_id", "start", "end", "text", "term", "concept", "label", "flag", "broader")


def of_passage(row: str, is_addition: str = "FALSE") -> str:
    return f"{row}.corpus_id, NULL, NULL, {row}.id, {is_addition}"


def of_run(row: str, is_addition: str = "FALSE") -> str:
    return f"NULL, {row}.run_id, NULL, {row}.passage_id, {is_addition}"


def of_corpus(corpus_id: str) -> str:
    return f"{corpus_id}, NULL, NULL, NULL, FALSE"


def triggers() -> Iterator[tuple[str, str, tuple[str, ...], list[str]]]:
    """Each as its table, its event, the columns that an update must change, and the rows that it notes."""
    yield "corpus", "UPDATE", ("shown_run_id", "namespaces", "unassisted_share"), [of_corpus("NEW.id")]
    both_corpora = [of_corpus("OLD.corpus_id"), of_corpus("NEW.corpus_id")]
    yield "run", "UPDATE", ("corpus_id", "others_fill_in", "is_external"), both_corpora
    yield "run", "DELETE", (), [of_corpus("OLD.corpus_id")]
    yield "document", "UPDATE", ("year", "language"), ["NEW.corpus_id, NULL, NEW.id, NULL, FALSE"]
    yield "passage", "INSERT", (), [of_passage("NEW", "TRUE")]
    arrived = of_passage("NEW", "TRUE") + " WHERE NEW.corpus_id <> OLD.corpus_id"
    moved = [of_passage("OLD", "OLD.number IS NULL"), arrived]
    yield "passage", "UPDATE", ("corpus_id", "document_id", "number", "draw", "is_excluded"), moved
    yield "passage", "DELETE", (), [of_passage("OLD")]
    watched = {
        "coverage": ("run_id", "passage_id", "is_held"),
        "suggestion": (*SPAN_COLUMNS, "confidence"),
        "droppedcandidate": (*SPAN_COLUMNS, "confidence"),
    }
    arrived = of_run("NEW", "TRUE") + " WHERE NEW.run_id <> OLD.run_id OR NEW.passage_id <> OLD.passage_id"
    for table, columns in watched.items():
        yield table, "INSERT", (), [of_run("NEW", "TRUE")]
        yield table, "UPDATE", columns, [of_run("OLD"), arrived]
        yield table, "DELETE", (), [of_run("OLD")]
    old_term, new_term = "OLD.corpus_id, OLD.term", "NEW.corpus_id, NEW.term"
    yield "termdecision", "INSERT", (), [new_term]
    yield "termdecision", "UPDATE", (), [old_term, new_term]
    yield "termdecision", "DELETE", (), [old_term]


def create_triggers(apps: Any, schema_editor: Any) -> None:
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    differs = "IS NOT" if is_sqlite else "IS DISTINCT FROM"
    for table, event, columns, rows in triggers():
        name = f"note_{table}_{event.lower()}"
        changed = " OR ".join(f'OLD."{column}" {differs} NEW."{column}"' for column in columns)
        head = f"CREATE TRIGGER {name} AFTER {event} ON annotator_{table} FOR EACH ROW"
        head += f" WHEN ({changed})" if changed else ""
        note = NOTE_TERM if table == "termdecision" else NOTE
        body = "; ".join(note + row for row in rows)
        if is_sqlite:
            schema_editor.execute(f"{head} BEGIN {body}; END")
        else:
            function = f"FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NULL; END $$"
            schema_editor.execute(f"CREATE OR REPLACE {function}")
            schema_editor.execute(f"{head} EXECUTE FUNCTION {name}()")


def drop_triggers(apps: Any, schema_editor: Any) -> None:
    for table, event, _, _ in triggers():
        name = f"note_{table}_{event.lower()}"
        if schema_editor.connection.vendor == "sqlite":
            schema_editor.execute(f"DROP TRIGGER IF EXISTS {name}")
        else:
            schema_editor.execute(f"DROP FUNCTION IF EXISTS {name}() CASCADE")


class Migration(migrations.Migration):
    dependencies = [("annotator", "0008_term_review")]

    operations = [migrations.RunPython(create_triggers, drop_triggers)]
