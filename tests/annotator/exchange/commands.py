"""The two commands, and what they leave in the database."""

import json

from annotator.models import Annotation
from tests.commands import run

MEASLES, TUBERCULOSIS, ASTHMA = "DOID:8622", "DOID:2957", "DOID:2841"


def export(path, *flags, selector="Journal"):
    return json.loads(run("export_dataset", selector, "--out", path, "--json", *flags))


def import_files(*arguments, corpus="Copy"):
    return json.loads(run("import_annotations", corpus, *arguments, "--json"))


def annotations(*fields, corpus="Copy"):
    found = Annotation.objects.current().filter(passage__corpus__name=corpus)
    return sorted(found.values_list(*fields), key=repr)
