from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotator", "0011_counted_links")]

    operations = []
