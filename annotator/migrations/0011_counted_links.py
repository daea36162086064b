from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotator", "0010_word_index")]

    operations = []
