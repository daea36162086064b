"""Each passage's number of words."""

from typing import Any

from django.db import migrations, models

import annotator.models.passages

BATCH = 2000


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
                    field=annotator.models.passages.WordCountField(
                        default=0, editable=False, help_text="A word is what stands between spaces."
                    ),
                )
            ],
        ),
        migrations.RunPython(count_words, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                fields=["corpus", "id", "is_excluded", "number", "document", "word_count"], name="counting"
            ),
        ),
    ]
