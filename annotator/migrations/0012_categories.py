import annotator.models.categories
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0011_counted_links"),
    ]

    operations = [
        migrations.CreateModel(
            name="CategoryVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(help_text="The category's, and the same on every site.", max_length=8)),
                ("number", models.PositiveIntegerField()),
                (
                    "stamp",
                    models.CharField(
                        default=annotator.models.categories.new_stamp,
                        help_text="Two sites may each have made a version 3.",
                        max_length=6,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=100)),
                ("note", models.TextField(blank=True, help_text="On its reasoning.")),
                ("stored_entries", models.JSONField(default=list, help_text="The fields of each `Entry`.")),
                ("is_removed", models.BooleanField(default=False)),
                (
                    "is_late",
                    models.BooleanField(
                        default=False, help_text="Made elsewhere without sight of a version, which stays."
                    ),
                ),
                (
                    "annotation_import",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.annotationimport",
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="category_versions",
                        to="annotator.corpus",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("corpus", "key", "number", "stamp"), name="one_category_version")
                ],
            },
        ),
    ]
