import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator', '0005_job_kinds_and_lexicon_evidence'),
    ]

    operations = [
        migrations.CreateModel(
            name='AnnotationImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(help_text='Of its files.')),
                ('settings', models.JSONField(blank=True, default=dict, help_text='Those that it changed, each before and after.')),
                ('excluded', models.JSONField(blank=True, default=list, help_text='The ids of the passages that it excluded.')),
                ('put_back', models.JSONField(blank=True, default=list, help_text='Those of the boilerplate that it labelled.')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
        ),
        migrations.CreateModel(
            name='ContinuedReading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.JSONField(help_text='The fields of the reading that the import changed, as they were.')),
            ],
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('is_whole_document', models.BooleanField(default=False, help_text='A new transcription, and not one passage.')),
                ('new_passages', models.JSONField(default=list, help_text='The ids of those that it made.')),
                ('earlier_places', models.JSONField(default=dict, help_text='By id, where the passages stood that it only moved.')),
                ('layout_digest', models.CharField(blank=True, help_text='Of the passages and lines that it left.', max_length=64)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Notice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('is_taken_down', models.BooleanField(default=False)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Removal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('corpus', 'Corpus'), ('documents', 'Documents'), ('scan', 'Scan'), ('run', 'Run'), ('import', 'Import')], max_length=10)),
                ('name', models.TextField()),
                ('scan', models.CharField(blank=True, help_text="The file that was that document's scan.", max_length=100)),
                ('state', models.JSONField(blank=True, default=dict, help_text='What else is needed to restore it.')),
                ('is_purging', models.BooleanField(default=False, help_text="Its purge has begun, so it can't be restored.")),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='RemovedWork',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text_digest', models.CharField(help_text='Of the text that its offsets count in.', max_length=64)),
                ('rows', models.JSONField(help_text='As Django serializes them.')),
                ('readings', models.JSONField(default=dict, help_text='By id, the fields that were set back in those that stayed.')),
            ],
        ),
        migrations.CreateModel(
            name='ReplacedPassage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('old_id', models.PositiveBigIntegerField(db_index=True)),
                ('number', models.PositiveIntegerField(db_index=True)),
                ('line', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('values', models.JSONField(help_text='Its other columns.')),
                ('matches', models.JSONField(default=list, help_text='Where its words went: each a `Match`.')),
                ('earlier_work', models.JSONField(default=dict, help_text="What taking it back needs, such as readings' states.")),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Reply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment', models.TextField(help_text='As it read when it was answered. With another wording it is open again.')),
                ('text', models.TextField(blank=True, help_text='Empty if the question was closed without a reply.')),
                ('is_correction', models.BooleanField(default=False)),
                ('is_withdrawn', models.BooleanField(default=False)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('shown_at', models.DateTimeField(blank=True, help_text='When the expert was first shown it.', null=True)),
                ('read_at', models.DateTimeField(blank=True, help_text='When they marked it as read.', null=True)),
            ],
            options={
                'verbose_name_plural': 'replies',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='UnplacedWork',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('annotation', 'Annotation'), ('decision', 'Decision'), ('reading', 'A finished reading that was reopened'), ('other', 'Kept only for taking the correction back')], max_length=10)),
                ('annotation_id', models.UUIDField(db_index=True, null=True)),
                ('start', models.PositiveIntegerField(default=0, help_text='In the replaced text.')),
                ('end', models.PositiveIntegerField(default=0)),
                ('rows', models.JSONField(default=list, help_text='Its own, and those that depend on it, such as its history.')),
                ('is_of_dropped_passage', models.BooleanField(default=False)),
                ('is_dismissed', models.BooleanField(default=False)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.RemoveIndex(
            model_name='passage',
            name='queue',
        ),
        migrations.AddField(
            model_name='corpus',
            name='acknowledgements',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='corpus',
            name='authors',
            field=models.TextField(blank=True, help_text='Of the published dataset, one a line.'),
        ),
        migrations.AddField(
            model_name='corpus',
            name='is_removed',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name='corpus',
            name='reserved_numbers',
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name='coverage',
            name='is_held',
            field=models.BooleanField(default=False, help_text='Another run came first, and has not been replaced.'),
        ),
        migrations.AddField(
            model_name='coverage',
            name='is_of_earlier_text',
            field=models.BooleanField(db_default=False, default=False, help_text='Corrected since, so the run does it again if it is started.'),
        ),
        migrations.AddField(
            model_name='decision',
            name='is_edit',
            field=models.BooleanField(default=False, help_text='On words that the curator chose: added, split or joined.'),
        ),
        migrations.AddField(
            model_name='document',
            name='column_names',
            field=models.JSONField(blank=True, default=list, help_text="Of its columns and its passages', in order."),
        ),
        migrations.AddField(
            model_name='document',
            name='columns',
            field=models.JSONField(blank=True, default=dict, help_text='Further details, such as its author, by name.'),
        ),
        migrations.AddField(
            model_name='document',
            name='edits',
            field=models.JSONField(blank=True, default=dict, help_text='For each detail that a lead has changed, what the imports say.'),
        ),
        migrations.AddField(
            model_name='document',
            name='language',
            field=models.CharField(blank=True, help_text='A code such as en or sv. Empty if not known.', max_length=10),
        ),
        migrations.AddField(
            model_name='membership',
            name='is_checked',
            field=models.BooleanField(default=False, help_text='A lead has looked over their first work.'),
        ),
        migrations.AddField(
            model_name='passage',
            name='columns',
            field=models.JSONField(blank=True, default=dict, help_text='Further details of its own, by name. One that a lead cleared is empty.'),
        ),
        migrations.AddField(
            model_name='passage',
            name='excluded_by_import',
            field=models.BooleanField(default=False, help_text='Until a lead puts it back, or it gets labels.'),
        ),
        migrations.AddField(
            model_name='passage',
            name='exclusion_reason',
            field=models.CharField(blank=True, help_text='What its import took it for.', max_length=20),
        ),
        migrations.AddField(
            model_name='reading',
            name='is_opened',
            field=models.BooleanField(db_default=True, default=True, help_text='False while it holds only what “Link all” wrote from elsewhere.'),
        ),
        migrations.AddField(
            model_name='reading',
            name='saw_labels',
            field=models.BooleanField(default=False, help_text="Others' concepts too, so it outvotes no dispute."),
        ),
        migrations.AddField(
            model_name='run',
            name='name',
            field=models.CharField(blank=True, help_text='As a lead gave it.', max_length=100),
        ),
        migrations.AddField(
            model_name='run',
            name='others_fill_in',
            field=models.BooleanField(default=False, help_text='If it is chosen, for passages that it has not done.'),
        ),
        migrations.AddField(
            model_name='run',
            name='part',
            field=models.CharField(blank=True, help_text='What it had done when it ended. Empty means all.', max_length=255),
        ),
        migrations.AddField(
            model_name='user',
            name='credit_name',
            field=models.CharField(blank=True, help_text="For a dataset's acknowledgements. Empty means unnamed.", max_length=150),
        ),
        migrations.AddField(
            model_name='user',
            name='has_practised',
            field=models.BooleanField(db_default=False, default=False, help_text='They have finished the practice.'),
        ),
        migrations.AddField(
            model_name='user',
            name='languages',
            field=models.JSONField(blank=True, default=list, help_text='Codes of those that they read. None means any.'),
        ),
        migrations.AlterField(
            model_name='corpus',
            name='name',
            field=models.CharField(max_length=100),
        ),
        migrations.AlterField(
            model_name='exposure',
            name='kind',
            field=models.CharField(choices=[('suggestions', 'Suggestions'), ('hints', 'Hints'), ('others', "Others' spans or labels, or a curator's reply"), ('labels', "Others' labels, with their concepts")], max_length=12),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['corpus', 'standing', 'is_excluded', 'in_sample', 'rank', 'number', 'document'], name='queue'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('exclusion_reason__gt', '')), fields=['corpus', 'exclusion_reason', 'is_excluded'], name='boilerplate'),
        ),
        migrations.AddConstraint(
            model_name='corpus',
            constraint=models.UniqueConstraint(condition=models.Q(('is_removed', False)), fields=('name',), name='one_corpus_a_name'),
        ),
        migrations.AddField(
            model_name='annotationimport',
            name='corpus',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='annotation_imports', to='annotator.corpus'),
        ),
        migrations.AddField(
            model_name='annotation',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='coverage',
            name='annotation_import',
            field=models.ForeignKey(blank=True, db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='decision',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='document',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='reading',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='rejection',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='run',
            name='annotation_import',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(condition=models.Q(('comment', ''), _negated=True), fields=['passage'], name='commented_annotations'),
        ),
        migrations.AddIndex(
            model_name='coverage',
            index=models.Index(condition=models.Q(('is_held', True)), fields=['run', 'is_held'], name='held_coverage'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='document',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotator.document'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='member',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotator.membership'),
        ),
        migrations.AddField(
            model_name='continuedreading',
            name='annotation_import',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='continued', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='continuedreading',
            name='reading',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.reading'),
        ),
        migrations.AddField(
            model_name='correction',
            name='document',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='corrections', to='annotator.document'),
        ),
        migrations.AddField(
            model_name='correction',
            name='takes_back',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='taken_back_by', to='annotator.correction'),
        ),
        migrations.AddField(
            model_name='correction',
            name='user',
            field=models.ForeignKey(help_text='None by a command.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='notice',
            name='author',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='notice',
            name='corpus',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notices', to='annotator.corpus'),
        ),
        migrations.AddField(
            model_name='removal',
            name='corpus',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='removals', to='annotator.corpus'),
        ),
        migrations.AddField(
            model_name='removal',
            name='document',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.document'),
        ),
        migrations.AddField(
            model_name='removal',
            name='holder',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='held_for', to='annotator.corpus'),
        ),
        migrations.AddField(
            model_name='removal',
            name='user',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='removedwork',
            name='passage',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.passage'),
        ),
        migrations.AddField(
            model_name='removedwork',
            name='removal',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='work', to='annotator.removal'),
        ),
        migrations.AddField(
            model_name='replacedpassage',
            name='correction',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replaced', to='annotator.correction'),
        ),
        migrations.AddField(
            model_name='replacedpassage',
            name='successor',
            field=models.ForeignKey(help_text='The present passage that is in its place.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.passage'),
        ),
        migrations.AddField(
            model_name='reply',
            name='annotation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='annotator.annotation'),
        ),
        migrations.AddField(
            model_name='reply',
            name='curator',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='unplacedwork',
            name='annotation_import',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.annotationimport'),
        ),
        migrations.AddField(
            model_name='unplacedwork',
            name='passage',
            field=models.ForeignKey(help_text='Where it is shown.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.passage'),
        ),
        migrations.AddField(
            model_name='unplacedwork',
            name='replaced',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='unplaced', to='annotator.replacedpassage'),
        ),
        migrations.AddField(
            model_name='unplacedwork',
            name='run',
            field=models.ForeignKey(help_text='Of suggestions.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.run'),
        ),
        migrations.AddField(
            model_name='unplacedwork',
            name='user',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['member', 'document'], name='own_assignments'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('document', 'member'), name='assigned_once'),
        ),
    ]
