"""The page, the API and an import all write through `actions`, and so all keep its rules."""

import json
import re
import traceback
import uuid
from pathlib import Path

import pytest
from django.db import connection

from annotator.annotating import actions
from annotator.annotating.exposure import record_help
from annotator.models import Annotation, GoldMention, Help, Reading, Token
from linking.spans import MARKS
from tests.builders import make_corpus, make_member, make_passages
from tests.commands import run
from tests.visiting import Visitor

GOUT = {"start": 7, "end": 11, "text": "gout", "concept": "DOID:13189", **dict.fromkeys(MARKS, True)}
WRITE = re.compile(r'(INSERT( OR IGNORE)? INTO|UPDATE|DELETE FROM) "annotator_(reading|annotation|revision)"')


def by_page(user, passage, folder):
    states = {"annotation": {"id": str(uuid.uuid4()), **GOUT}, "reading": {"status": "finished"}}
    changes = [
        {"id": str(uuid.uuid4()), "kind": kind, "passage": passage.pk, "state": state, "before": {}}
        for kind, state in states.items()
    ]
    Visitor(user).post("/changes/", {"account": user.pseudonym, "changes": changes}, content_type="application/json")


def by_api(user, passage, folder):
    options = {
        "content_type": "application/json",
        "headers": {"Authorization": f"Bearer {Token.objects.issue(user, 'a')}"},
    }
    Visitor().post("/api/v1/annotations/", {"passage": passage.pk, **GOUT}, **options)
    Visitor().post("/api/v1/readings/", {"passage": passage.pk, "status": "finished"}, **options)


def by_import(user, passage, folder):
    row = {"document": passage.document.name, "line": 1, "text": passage.text, "entities": [GOUT]}
    (folder / "labels.jsonl").write_text(json.dumps(row))
    run("import_annotations", passage.corpus.name, folder / "labels.jsonl", "--annotator", user.username)


@pytest.mark.parametrize("write", [by_page, by_api, by_import])
def test_every_route_records_help_keeps_history_and_gives_gold(site, write, tmp_path):
    corpus = make_corpus(readings_required=1)
    expert, (passage,) = make_member(corpus, "expert"), make_passages(corpus, "He had gout.")
    record_help(expert, [passage.pk], [Help.HINTS])
    through_actions = []

    def watch(execute, sql, *arguments):
        if WRITE.match(sql):
            through_actions.append(
                Path(actions.__file__).parent in {Path(frame.filename).parent for frame in traceback.extract_stack()}
            )
        return execute(sql, *arguments)

    with connection.execute_wrapper(watch):
        write(expert, passage, tmp_path)

    assert set(through_actions) == {True}
    assert Reading.objects.values_list("status", "saw_hints").get() == ("finished", True)
    assert GOUT.items() <= Annotation.objects.get().history.get().state.items()
    assert GoldMention.objects.values(*GOUT).get() == GOUT
