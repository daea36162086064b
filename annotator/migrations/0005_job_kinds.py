"""Jobs named their function by its dotted path. They now have a kind, which outlasts any move of the code."""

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


class Migration(migrations.Migration):
    dependencies = [("annotator", "0004_mend_stored_work")]
    operations = [
        migrations.RenameField("job", "work", "kind"),
        migrations.AlterField("job", "kind", models.CharField(help_text="A key of the setting JOBS.", max_length=200)),
        migrations.RunPython(name_kinds),
    ]
