"""Gives jobs a kind in place of a dotted path, and suggestions a column for what only their reason said."""

from typing import Any

from django.db import migrations, models

KINDS = {
    "annotator.datasets.jobs.export_corpus": "export",
    "annotator.datasets.jobs.preview_upload": "preview_annotations",
    "annotator.datasets.jobs.import_upload": "import_annotations",
    "annotator.texts.uploads.preview_upload": "preview_texts",
    "annotator.texts.uploads.import_upload": "import_texts",
    "annotator.runs.starting.prelink_job": "prelink",
    "annotator.team.campaign.catch_up_job": "apply_settings",
    "annotator.releases.loading.stage_job": "read_release",
    "annotator.releases.loading.switch_job": "switch_release",
    "annotator.releases.loading.embed": "embed",
}


def name_kinds(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("annotator", "Job").objects.using(schema_editor.connection.alias)
    for path, kind in KINDS.items():
        jobs.filter(kind=path).update(kind=kind)


def name_paths(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("annotator", "Job").objects.using(schema_editor.connection.alias)
    for path, kind in KINDS.items():
        jobs.filter(kind=kind).update(kind=path)


def mark_lexicon_suggestions(apps: Any, schema_editor: Any) -> None:
    suggestions = apps.get_model("annotator", "Suggestion").objects.using(schema_editor.connection.alias)
    cites_lexicon = models.Q(reason__contains="period name") | models.Q(reason__contains="lexicon name")
    suggestions.filter(cites_lexicon).update(from_lexicon=True)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0004_mend_stored_work")]
    operations = [
        migrations.RenameField("job", "work", "kind"),
        migrations.AlterField("job", "kind", models.CharField(help_text="A key of the setting JOBS.", max_length=200)),
        migrations.AlterField(
            "decision",
            "mentions",
            models.JSONField(blank=True, default=list, help_text="Each a `LinkedSpan`; none means nothing is there."),
        ),
        *(
            migrations.AlterField(
                model, "unsure", models.BooleanField(default=False, help_text="Unsure: leave it out of scores.")
            )
            for model in ("annotation", "goldmention")
        ),
        migrations.AddField(
            "suggestion",
            "from_lexicon",
            models.BooleanField(default=False, help_text="It rests on the model-labelled lexicon."),
        ),
        migrations.RunPython(name_kinds, name_paths),
        migrations.RunPython(mark_lexicon_suggestions, migrations.RunPython.noop),
    ]
