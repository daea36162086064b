"""schemathesis against the schema, in this process. `FUZZ_EXAMPLES=500` makes a longer run."""

import io
import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from annotator.counting.queries import parse_query
from annotator.counting.records import Selection
from annotator.counting.samples.drawing import draw_sample
from annotator.exchange.annotations.predictions import external_run
from annotator.models import Suggestion, Token, User
from annotator.removal.removing import remove
from annotator.removal.target import Target
from tests.builders import annotate, read, suggest
from tests.categories import make_category
from tests.reviewing import decide_name

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
PATHS = SchemaGenerator().get_schema(public=True)["paths"]
OPERATIONS = [(path, method) for path, methods in PATHS.items() for method in methods]


@pytest.fixture(scope="module")
def schema():
    """As with Django's own client, a request must not close the connection that holds the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def caller(site):
    return User.objects.create_superuser("site-lead")


@pytest.fixture
def real(caller, expert, teammate, corpus, passages):
    """For each kind of row, one that exists, and for each field, a value that fits. Chance finds few of them."""
    for user in (expert, teammate):
        read(user, passages[1], {"Measles": "DOID:8622"})
    suggest(passages[1], {"Measles": "DOID:8622"})
    annotation = annotate(caller, passages[0], "asthma", "DOID:2841")
    ids = {"corpora": corpus.pk, "documents": passages[1].document_id, "passages": passages[1].pk}
    ids |= {"annotations": str(annotation.pk), "readings": annotation.reading_id, "concepts": "DOID:399"}
    ids |= {"suggestions": Suggestion.objects.get().pk, "runs": external_run(corpus, "mine").pk}
    corpus.documents.update(scan="scan.pdf")
    ids |= {"imports": corpus.annotation_imports.create(name="labels.jsonl").pk}
    ids |= {"removals": remove(Target(corpus, run=external_run(corpus, "wrong")), caller).pk}
    ids |= {"term-decisions": decide_name(caller, corpus, "Measles", "DOID:8622").pk}
    ids |= {"categories": make_category(expert, corpus, "Rashes", "DOID:8622").pk}
    span = {"start": 0, "end": 7, "text": "Measles", "concept": "DOID:8622"}
    return ids, {"corpus": corpus.pk, "passage": passages[1].pk, "revision": 1, "suggestion": None, **span}


@pytest.fixture
def ids(real, corpus, path):
    """A sample takes a while to draw, so only its own routes get one."""
    ids, _ = real
    if "count-samples" in path:
        ids["count-samples"] = draw_sample(Selection(corpus), parse_query("DOID:8622", corpus), seed=1)[0].pk
    return ids


def test_the_schema_is_valid_and_says_everything_without_guessing():
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=io.StringIO())


@pytest.mark.slow
@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_no_request_gives_a_server_error_or_an_answer_outside_the_schema(schema, caller, real, ids, path, method):
    (_, fitting), operation = real, schema[path][method]
    headers = {"Authorization": f"Bearer {Token.objects.issue(caller, 'fuzz')}"}
    modes = st.sampled_from(list(schemathesis.GenerationMode))
    has_input = "requestBody" in PATHS[path][method] or "parameters" in PATHS[path][method]
    cases = modes.flatmap(lambda mode: operation.as_strategy(mode)) if has_input else operation.as_strategy()
    codes = set()

    @seed(1929)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.booleans())
    def fuzz(case, by_chance):
        if not by_chance:
            if "{id}" in path:
                case.path_parameters = {"id": ids[path.split("/")[3]]}
            for sent in (case.query, case.body):
                if isinstance(sent, dict) and path != "/api/v1/link/":
                    sent |= {name: fitting[name] for name in sent.keys() & fitting.keys()}
        response = case.call(headers=headers)
        codes.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    fuzz()
    assert codes - {401, 403, 404}, "no request got as far as the route's own code"
