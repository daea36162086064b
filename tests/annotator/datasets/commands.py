"""The two commands, and what they leave in the database."""

import json
from io import StringIO

from django.core.management import call_command

from annotator.models import Annotation

MEASLES, TUBERCULOSIS, ASTHMA = "DOID:8622", "DOID:2957", "DOID:2841"


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def export(path, *flags, selector="Journal"):
    return json.loads(run("export_dataset", selector, "--out", path, "--json", *flags))


def take_in(*arguments, corpus="Copy"):
    return json.loads(run("import_annotations", corpus, *arguments, "--json"))


def annotations(*fields, corpus="Copy"):
    found = Annotation.objects.current().filter(passage__corpus__name=corpus)
    return sorted(found.values_list(*fields), key=repr)
