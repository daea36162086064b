from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotator", "0012_categories")]

    operations = []
