import annotator.models.people
import annotator.models.spans
import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='Corpus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('is_sample', models.BooleanField(default=False, editable=False)),
                ('licence', models.CharField(blank=True, max_length=100)),
                ('guideline', models.TextField(blank=True, help_text='Markdown. Empty means the standard guideline.')),
                ('guideline_version', models.PositiveIntegerField(default=1)),
                ('readings_required', models.PositiveSmallIntegerField(default=2, validators=[django.core.validators.MinValueValidator(1)])),
                ('namespaces', models.JSONField(blank=True, default=list, help_text='Annotated and scored. None means all.')),
                ('suggested_namespaces', models.JSONField(blank=True, default=list, help_text='None means diseases and symptoms.')),
                ('others_spans', models.CharField(choices=[('hidden', 'Hidden'), ('unlabelled', 'Shown without labels or names')], default='unlabelled', max_length=10)),
                ('suggestions', models.CharField(choices=[('on', 'On'), ('on_request', 'On request'), ('never', 'Never')], default='on', max_length=10)),
                ('unassisted_share', models.FloatField(default=0.2, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'corpora',
                'ordering': ['is_sample', 'name'],
            },
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('expertise', models.CharField(choices=[('doctor', 'Doctor'), ('historian', 'Historian'), ('other', 'Other')], default='other', max_length=10)),
                ('pseudonym', models.CharField(default=annotator.models.people.new_pseudonym, editable=False, max_length=150, unique=True)),
                ('is_sample', models.BooleanField(default=False, help_text='A model-labelled reader of the sample corpus.')),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'user',
                'verbose_name_plural': 'users',
                'abstract': False,
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('title', models.TextField(blank=True)),
                ('date', models.CharField(blank=True, help_text='As far as known: 1929, 1929-03 or 1929-03-16.', max_length=10)),
                ('year', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('journal', models.CharField(blank=True, max_length=255)),
                ('pmc_id', models.CharField(blank=True, help_text='Such as PMC2450108.', max_length=20)),
                ('source', models.TextField(blank=True)),
                ('scan', models.CharField(blank=True, help_text='A PDF in the scans folder, named by its hash.', max_length=100)),
                ('is_visible', models.BooleanField(default=False, help_text='False while its first import is under way.')),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='documents', to='annotator.corpus')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('curator', 'Curator'), ('lead', 'Lead')], default='annotator', max_length=10)),
                ('is_active', models.BooleanField(default=True)),
                ('takes_passages', models.BooleanField(default=True)),
                ('unblinded_until', models.DateTimeField(blank=True, null=True)),
                ('joined_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='annotator.corpus')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='OntologyRelease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('name', models.TextField(blank=True)),
                ('version', models.TextField(blank=True)),
                ('concepts', models.PositiveIntegerField()),
                ('is_starter', models.BooleanField(default=False)),
                ('is_active', models.BooleanField(default=False)),
                ('loaded_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('is_active', True)), fields=('is_active',), name='one_active_release')],
            },
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('line', models.PositiveIntegerField(help_text='Where it starts in the source; also its order in the document.')),
                ('number', models.PositiveIntegerField(help_text='Its place in the corpus, from 1; none while hidden.', null=True)),
                ('offset', models.PositiveBigIntegerField(default=0, help_text='Of its first character in the document.')),
                ('text', models.TextField()),
                ('page', models.PositiveIntegerField(blank=True, help_text='Of the scan, from 1.', null=True)),
                ('box', models.JSONField(blank=True, help_text='Left, top, right, bottom, as shares of the page.', null=True)),
                ('draw', models.FloatField(help_text="A fixed random number; below the corpus's unassisted share, no help is given.")),
                ('is_excluded', models.BooleanField(default=False)),
                ('in_sample', models.BooleanField(default=True, help_text='False when the lead drew a sample that left it out.')),
                ('rank', models.IntegerField(default=0, help_text='The queue goes by rank, lowest first, and then by number.')),
                ('finished_readings', models.PositiveIntegerField(default=0)),
                ('standing', models.CharField(choices=[('waiting', 'Waiting for readings'), ('disputed', 'Disputed'), ('gold', 'Gold')], default='waiting', max_length=10)),
                ('corpus', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='passages', to='annotator.corpus')),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='annotator.document')),
            ],
        ),
        migrations.CreateModel(
            name='GoldMention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('term', annotator.models.spans.TermField(blank=True, editable=False, max_length=200)),
                ('concept', models.CharField(blank=True, help_text='Empty means no suitable concept.', max_length=200)),
                ('label', models.TextField(blank=True)),
                ('flag', models.CharField(choices=[('none', 'None'), ('historical', 'Historical'), ('obsolete', 'Obsolete')], default='none', max_length=10)),
                ('broader', models.BooleanField(default=False, help_text='The concept is broader than the term.')),
                ('typo', models.CharField(blank=True, help_text='The words as they should read.', max_length=1000)),
                ('first_word', annotator.models.spans.FirstWordField(blank=True, editable=False, max_length=200)),
                ('other_concepts', models.JSONField(blank=True, default=list, help_text='Further ids, of a composite or of gold.')),
                ('release', models.CharField(blank=True, help_text='The hash of the release that the expert saw.', max_length=64)),
                ('unsure', models.BooleanField(default=False)),
                ('experts', models.PositiveSmallIntegerField(help_text='How many readers chose this span and concept.')),
                ('settled', models.BooleanField(default=False, help_text='By a curator, not by a majority.')),
                ('own_dispute', models.BooleanField(default=False)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold_mentions', to='annotator.passage')),
            ],
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('suggestions', 'Suggestions'), ('hints', 'Hints'), ('others', "Others' spans or labels")], max_length=12)),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.passage')),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('votes_digest', models.CharField(max_length=64)),
                ('mentions', models.JSONField(blank=True, default=list, help_text='Each an `Opinion`; none means nothing is there.')),
                ('own_dispute', models.BooleanField(default=False, help_text="The curator is one of the passage's readers.")),
                ('comment', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('curator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='decisions', to=settings.AUTH_USER_MODEL)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='decisions', to='annotator.passage')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('in_progress', 'In Progress'), ('finished', 'Finished'), ('skipped', 'Skipped')], default='in_progress', max_length=12)),
                ('skip_reason', models.CharField(blank=True, choices=[('unreadable', 'Unreadable'), ('not_medical', 'Not Medical')], max_length=12)),
                ('guideline_version', models.PositiveIntegerField(default=1)),
                ('saw_suggestions', models.BooleanField(default=False)),
                ('saw_hints', models.BooleanField(default=False)),
                ('saw_others', models.BooleanField(default=False)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='readings', to='annotator.corpus')),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='readings', to='annotator.passage')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='readings', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Annotation',
            fields=[
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('term', annotator.models.spans.TermField(blank=True, editable=False, max_length=200)),
                ('concept', models.CharField(blank=True, help_text='Empty means no suitable concept.', max_length=200)),
                ('label', models.TextField(blank=True)),
                ('flag', models.CharField(choices=[('none', 'None'), ('historical', 'Historical'), ('obsolete', 'Obsolete')], default='none', max_length=10)),
                ('broader', models.BooleanField(default=False, help_text='The concept is broader than the term.')),
                ('typo', models.CharField(blank=True, help_text='The words as they should read.', max_length=1000)),
                ('first_word', annotator.models.spans.FirstWordField(blank=True, editable=False, max_length=200)),
                ('other_concepts', models.JSONField(blank=True, default=list, help_text='Further ids, of a composite or of gold.')),
                ('release', models.CharField(blank=True, help_text='The hash of the release that the expert saw.', max_length=64)),
                ('unsure', models.BooleanField(default=False)),
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('flag_source', models.CharField(choices=[('expert', 'Expert'), ('suggestion', 'Suggestion')], default='expert', max_length=10)),
                ('comment', models.TextField(blank=True, validators=[django.core.validators.MaxLengthValidator(20000)])),
                ('origin', models.CharField(choices=[('manual', 'Manual'), ('suggestion', 'Suggestion'), ('hint', 'Hint'), ('repeat', 'Same term elsewhere'), ('import', 'Import')], default='manual', max_length=10)),
                ('revision', models.PositiveIntegerField(default=1)),
                ('removed', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='annotations', to=settings.AUTH_USER_MODEL)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='annotations', to='annotator.passage')),
                ('reading', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='annotations', to='annotator.reading')),
            ],
        ),
        migrations.CreateModel(
            name='Rejection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('term', annotator.models.spans.TermField(blank=True, editable=False, max_length=200)),
                ('concept', models.CharField(blank=True, max_length=200)),
                ('withdrawn', models.BooleanField(default=False)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='rejections', to='annotator.passage')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('state', models.JSONField()),
                ('change_id', models.UUIDField(blank=True, help_text='Made by the sender, so that resending is harmless.', null=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('annotation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='history', to='annotator.annotation')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('linker', models.CharField(max_length=100)),
                ('mode', models.CharField(default='default', max_length=20)),
                ('detector', models.TextField(blank=True)),
                ('namespaces', models.JSONField(blank=True, default=list, help_text='Those it looked for. None means all.')),
                ('model', models.TextField(blank=True)),
                ('model_hash', models.CharField(blank=True, max_length=128)),
                ('prompts_version', models.CharField(blank=True, max_length=64)),
                ('seed', models.BigIntegerField(default=0)),
                ('parameters', models.JSONField(blank=True, default=dict)),
                ('exam', models.JSONField(blank=True, default=dict)),
                ('release', models.CharField(blank=True, max_length=64)),
                ('is_external', models.BooleanField(default=False, help_text="Another system's predictions.")),
                ('fingerprint', models.CharField(blank=True, help_text='Of its inputs; the same again resumes it.', max_length=64)),
                ('mentions_detected', models.PositiveBigIntegerField(default=0)),
                ('tokens_evaluated', models.PositiveBigIntegerField(default=0)),
                ('tokens_generated', models.PositiveBigIntegerField(default=0)),
                ('seconds', models.FloatField(default=0)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='annotator.corpus')),
                ('learned_from', models.ManyToManyField(blank=True, help_text='Never scored on these.', related_name='+', to='annotator.document')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Coverage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='coverage', to='annotator.passage')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='coverage', to='annotator.run')),
            ],
        ),
        migrations.AddField(
            model_name='corpus',
            name='shown_run',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.run'),
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('term', annotator.models.spans.TermField(blank=True, editable=False, max_length=200)),
                ('concept', models.CharField(blank=True, help_text='Empty means no suitable concept.', max_length=200)),
                ('label', models.TextField(blank=True)),
                ('flag', models.CharField(choices=[('none', 'None'), ('historical', 'Historical'), ('obsolete', 'Obsolete')], default='none', max_length=10)),
                ('broader', models.BooleanField(default=False, help_text='The concept is broader than the term.')),
                ('typo', models.CharField(blank=True, help_text='The words as they should read.', max_length=1000)),
                ('confidence', models.FloatField()),
                ('reason', models.TextField(blank=True)),
                ('runners_up', models.JSONField(blank=True, default=list, help_text='Each a `Candidate`.')),
                ('decided_by', models.CharField(default='retrieval', max_length=10)),
                ('trail', models.JSONField(blank=True, default=list)),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='annotator.passage')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='annotator.run')),
            ],
        ),
        migrations.AddField(
            model_name='annotation',
            name='suggestion',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='annotations', to='annotator.suggestion'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('corpus', 'name'), name='one_document_a_name'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('corpus', 'user'), name='one_membership'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['corpus', 'standing', 'is_excluded', 'in_sample', 'rank', 'number'], name='queue'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(fields=('document', 'line'), name='one_passage_a_line'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(fields=('corpus', 'number'), name='one_passage_a_number'),
        ),
        migrations.AddIndex(
            model_name='goldmention',
            index=models.Index(fields=['first_word'], name='gold_names'),
        ),
        migrations.AddIndex(
            model_name='goldmention',
            index=models.Index(fields=['term'], name='gold_by_term'),
        ),
        migrations.AddIndex(
            model_name='goldmention',
            index=models.Index(fields=['concept'], name='gold_by_concept'),
        ),
        migrations.AddConstraint(
            model_name='exposure',
            constraint=models.UniqueConstraint(fields=('user', 'passage', 'kind'), name='one_exposure'),
        ),
        migrations.AddIndex(
            model_name='reading',
            index=models.Index(fields=['user', 'corpus', 'status', 'updated_at'], name='own_readings'),
        ),
        migrations.AddConstraint(
            model_name='reading',
            constraint=models.UniqueConstraint(fields=('passage', 'user'), name='one_reading_each'),
        ),
        migrations.AddIndex(
            model_name='rejection',
            index=models.Index(fields=['user', 'term'], name='own_rejections'),
        ),
        migrations.AddConstraint(
            model_name='rejection',
            constraint=models.UniqueConstraint(fields=('passage', 'user', 'start', 'end', 'concept'), name='rejected_once'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('annotation', 'number'), name='one_revision_a_number'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('fingerprint', ''), _negated=True), fields=('corpus', 'fingerprint'), name='one_run'),
        ),
        migrations.AddConstraint(
            model_name='coverage',
            constraint=models.UniqueConstraint(fields=('passage', 'run'), name='covered_once'),
        ),
        migrations.AddIndex(
            model_name='suggestion',
            index=models.Index(fields=['term'], name='suggestions_by_term'),
        ),
        migrations.AddIndex(
            model_name='suggestion',
            index=models.Index(fields=['concept'], name='suggestions_by_concept'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['user', 'first_word'], name='own_names'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['term'], name='annotations_by_term'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['concept'], name='annotations_by_concept'),
        ),
    ]
