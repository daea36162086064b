"""The stored links, and triggers on reviewed lines, which bear on those and not on the index of names."""

import uuid
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

NOTE = "INSERT INTO annotator_linkchange (passage, is_addition) VALUES ({}.passage_id, FALSE);"
ROWS = {"INSERT": ["NEW"], "UPDATE": ["OLD", "NEW"], "DELETE": ["OLD"]}


def create_triggers(apps: Any, schema_editor: Any) -> None:
    for event, rows in ROWS.items():
        name = f"note_reviewedline_{event.lower()}"
        head = f"CREATE TRIGGER {name} AFTER {event} ON annotator_reviewedline FOR EACH ROW"
        body = " ".join(NOTE.format(row) for row in rows)
        if schema_editor.connection.vendor == "sqlite":
            schema_editor.execute(f"{head} BEGIN {body} END")
        else:
            function = f"FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$"
            schema_editor.execute(f"CREATE OR REPLACE {function}")
            schema_editor.execute(f"{head} EXECUTE FUNCTION {name}()")


def drop_triggers(apps: Any, schema_editor: Any) -> None:
    for event in ROWS:
        name = f"note_reviewedline_{event.lower()}"
        if schema_editor.connection.vendor == "sqlite":
            schema_editor.execute(f"DROP TRIGGER IF EXISTS {name}")
        else:
            schema_editor.execute(f"DROP FUNCTION IF EXISTS {name}() CASCADE")


class Migration(migrations.Migration):
    dependencies = [("annotator", "0010_word_index")]

    operations = [
        migrations.CreateModel(
            name='LinkIndex',
            fields=[
                ('corpus', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='annotator.corpus')),
                ('version', models.UUIDField(default=uuid.uuid4, help_text='New with every write to the index.')),
                ('revision', models.UUIDField(default=uuid.uuid4, help_text='New with every write that does more than add passages.')),
                ('checked_to', models.PositiveIntegerField(default=0, help_text='While every passage is being done again, the number of the last.', null=True)),
                ('basis', models.CharField(help_text='A digest of the release, replacements and files of names.', max_length=64)),
                ('added_names', models.JSONField(default=dict, help_text='The printed form of each, by term.')),
            ],
        ),
        migrations.CreateModel(
            name='LinkForm',
            fields=[
                ('id', models.BigIntegerField(help_text='A digest of its corpus and its `Form`.', primary_key=True, serialize=False)),
                ('name', models.TextField(help_text='The `name_key` of its text.')),
                ('text', models.TextField()),
                ('checked', models.TextField(blank=True)),
                ('suggested', models.TextField(blank=True)),
                ('term', models.CharField(blank=True, max_length=200)),
                ('source', models.CharField(blank=True, max_length=10)),
                ('run_concept', models.CharField(blank=True, max_length=200)),
                ('run_flag', models.CharField(max_length=10)),
                ('before', models.CharField(blank=True, max_length=200)),
                ('after', models.CharField(blank=True, max_length=200)),
                ('is_plain', models.BooleanField()),
                ('outcome', models.CharField(blank=True, max_length=200)),
                ('is_decided', models.BooleanField()),
                ('is_flagged', models.BooleanField()),
                ('is_outdated', models.BooleanField(help_text="Its outcome is no longer the rules', so its passages are done again.")),
                ('count', models.IntegerField(help_text='Of its stored links.')),
                ('assisted', models.IntegerField(help_text='Of those in assisted passages.')),
                ('corpus', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.corpus')),
            ],
        ),
        migrations.CreateModel(
            name='StoredLink',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('passage', models.BigIntegerField()),
                ('document', models.BigIntegerField()),
                ('is_assisted', models.BooleanField()),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('before', models.CharField(blank=True, help_text='The key of the words before it.', max_length=200)),
                ('after', models.CharField(blank=True, max_length=200)),
                ('form', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotator.linkform')),
            ],
        ),
        migrations.CreateModel(
            name='CoveredPassage',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('document', models.BigIntegerField()),
                ('run', models.BigIntegerField()),
                ('is_assisted', models.BooleanField()),
                ('words', models.BigIntegerField()),
                ('checked', models.IntegerField()),
                ('suggested', models.IntegerField()),
                ('passage', models.BigIntegerField()),
                ('corpus', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.corpus')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('corpus', 'passage'), name='passage_stored_once')],
            },
        ),
        migrations.CreateModel(
            name='DocumentTally',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('document', models.BigIntegerField()),
                ('run', models.BigIntegerField()),
                ('is_assisted', models.BooleanField()),
                ('words', models.BigIntegerField()),
                ('checked', models.IntegerField()),
                ('suggested', models.IntegerField()),
                ('passages', models.IntegerField()),
                ('corpus', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.corpus')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('corpus', 'document', 'run', 'is_assisted'), name='document_tallied_once')],
            },
        ),
        migrations.CreateModel(
            name='LinkChange',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('run', models.BigIntegerField(null=True)),
                ('passage', models.BigIntegerField(null=True)),
                ('term', models.CharField(max_length=200, null=True)),
                ('is_addition', models.BooleanField()),
                ('corpus', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.corpus')),
            ],
            options={
                'indexes': [models.Index(fields=['corpus', 'is_addition', 'passage'], name='link_changes')],
            },
        ),
        migrations.AddIndex(
            model_name='linkform',
            index=models.Index(fields=['corpus', 'checked', 'id'], name='forms_by_checked'),
        ),
        migrations.AddIndex(
            model_name='linkform',
            index=models.Index(fields=['corpus', 'suggested', 'id'], name='forms_by_suggested'),
        ),
        migrations.AddIndex(
            model_name='linkform',
            index=models.Index(fields=['corpus', 'term'], name='forms_by_term'),
        ),
        migrations.AddIndex(
            model_name='linkform',
            index=models.Index(condition=models.Q(('is_outdated', True)), fields=['corpus', 'is_outdated'], name='outdated_forms'),
        ),
        migrations.AddIndex(
            model_name='storedlink',
            index=models.Index(fields=['passage'], name='links_by_passage'),
        ),
        migrations.AddIndex(
            model_name='storedlink',
            index=models.Index(fields=['form', 'document', 'passage', 'is_assisted'], name='links_by_form'),
        ),
        migrations.RunPython(create_triggers, drop_triggers),
    ]
