import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0012_categories"),
    ]

    operations = [
        migrations.CreateModel(
            name="CountSample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("query", models.TextField(help_text="A disease or a category, as an address has it.")),
                ("title", models.TextField()),
                (
                    "definition",
                    models.CharField(
                        blank=True, help_text="A digest of what a category held at the draw.", max_length=64
                    ),
                ),
                ("tier", models.CharField(help_text="Of the hits by which it was drawn.", max_length=10)),
                ("since", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("until", models.PositiveSmallIntegerField(blank=True, null=True)),
                (
                    "facets",
                    models.JSONField(
                        blank=True, default=dict, help_text="It names no document, since one may be purged."
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField(help_text="How many of `order` are to be read.")),
                ("order", models.JSONField(help_text="Passages' numbers, in the random order.")),
                ("strata", models.JSONField(help_text="How many passages each stratum had, by its name.")),
                ("frame", models.TextField(help_text="A packed `Frame`: each passage's stratum and hits at the draw.")),
                (
                    "is_stopped",
                    models.BooleanField(default=False, help_text="Its passages are not at the front of the queue."),
                ),
                ("drawn_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="count_samples", to="annotator.corpus"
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
            },
        ),
    ]
