from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def fill_in_corpora(apps: Any, schema_editor: Any) -> None:
    passages = apps.get_model("annotator", "Passage").objects.filter(pk=models.OuterRef("passage"))
    gold = apps.get_model("annotator", "GoldMention").objects.using(schema_editor.connection.alias)
    gold.update(corpus=models.Subquery(passages.values("corpus")))


def corpus_field(**options: Any) -> Any:
    return models.ForeignKey(
        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.corpus", **options
    )


class Migration(migrations.Migration):
    dependencies = [("annotator", "0001_initial")]

    operations = [
        migrations.RemoveIndex("annotation", "own_names"),
        migrations.RemoveIndex("goldmention", "gold_names"),
        migrations.AddField("goldmention", "corpus", corpus_field(null=True)),
        migrations.RunPython(fill_in_corpora, migrations.RunPython.noop),
        migrations.AlterField("goldmention", "corpus", corpus_field()),
        migrations.AddIndex(
            "annotation",
            models.Index(
                fields=["user", "first_word", "term", "concept", "flag", "broader", "unsure", "removed", "passage"],
                name="own_precedents",
            ),
        ),
        migrations.AddIndex(
            "goldmention",
            models.Index(
                fields=["first_word", "term", "concept", "flag", "broader", "unsure", "corpus", "passage"],
                name="gold_precedents",
            ),
        ),
    ]
