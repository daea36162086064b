from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotator', '0005_job_kinds_and_lexicon_evidence'),
    ]

    operations = [
        migrations.AddField(
            model_name='document',
            name='language',
            field=models.CharField(blank=True, help_text='A code such as en or sv. Empty if not known.', max_length=10),
        ),
    ]
