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
            model_name='passage',
            name='columns',
            field=models.JSONField(blank=True, default=dict, help_text='Further details of its own, by name. One that a lead cleared is empty.'),
        ),
        migrations.AlterField(
            model_name='exposure',
            name='kind',
            field=models.CharField(choices=[('suggestions', 'Suggestions'), ('hints', 'Hints'), ('others', "Others' spans or labels, or a curator's reply")], max_length=12),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(condition=models.Q(('comment', ''), _negated=True), fields=['passage'], name='commented_annotations'),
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
            model_name='reply',
            name='annotation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='annotator.annotation'),
        ),
        migrations.AddField(
            model_name='reply',
            name='curator',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
    ]
