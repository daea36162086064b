from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotator", "0009_name_index_triggers")]

    operations = []
