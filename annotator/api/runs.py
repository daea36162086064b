"""Runs, and another system's predictions as one."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.concepts import known_namespaces
from annotator.api.errors import ConflictError, ErrorSerializer
from annotator.api.parsing import StrictSerializer, count_field, example, id_field
from annotator.api.removals import remove_if_confirmed, removes
from annotator.api.resource import Filters, ListAndRetrieveViewSet
from annotator.exchange.annotations.predictions import external_run, store_predictions
from annotator.formats.report import Report
from annotator.models import Corpus, Flag, Passage, Role, Run
from annotator.models.corpora import NAME_LIMIT
from annotator.models.runs import passages_done
from annotator.models.spans import KEY_LIMIT
from annotator.runs.learning import record_training_exports
from annotator.web.access import corpus_for
from linking.spans import Prediction
from ontology.errors import InputError

PASSAGES_AT_ONCE = 500  # they share a transaction, for which an expert's save may have to wait
MENTIONS_AT_ONCE = 10_000


class RunSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="title", help_text="As a lead gave it, or else what sets the run apart.")
    namespaces = serializers.ListField(child=serializers.CharField(), help_text="Those it looked for; none means all.")
    parameters = serializers.SerializerMethodField()
    exam = serializers.DictField()
    passages = serializers.IntegerField(help_text="How many it has done.")

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "corpus", "name", "linker", "is_external", "passages", "mode", "detector", "namespaces", "model"),
            *("model_hash", "prompts_version", "seed", "parameters", "exam", "release", "mentions_detected"),
            *("tokens_evaluated", "tokens_generated", "seconds", "started_at"),
        ]

    def get_parameters(self, run: Run) -> dict[str, Any]:
        """Without the names that it learned, which are experts' labels."""
        return run.open_parameters


class RunFilters(Filters):
    corpus = id_field(required=False)
    linker = serializers.CharField(required=False, max_length=NAME_LIMIT)
    is_external = serializers.BooleanField(required=False)


@example(corpus=1, linker="my system")
class NewRun(StrictSerializer):
    corpus = id_field()
    linker = serializers.CharField(max_length=NAME_LIMIT, help_text="The name of your system.")
    namespaces = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=100, help_text="It is scored on these; none means all."
    )


class PredictedMention(StrictSerializer):
    start = count_field(help_text="In Unicode code points, from 0.")
    end = count_field(help_text="Exclusive.")
    text = serializers.CharField(trim_whitespace=False)
    concept = serializers.CharField(allow_null=True, max_length=KEY_LIMIT, help_text="Null for “no suitable concept”.")
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, allow_blank=True, max_length=1000, help_text="Used only if the ontology lacks the concept."
    )
    confidence = serializers.FloatField(min_value=0, max_value=1, default=1)
    flag = serializers.ChoiceField(Flag.choices, required=False)
    reason = serializers.CharField(required=False, allow_blank=True, max_length=1000)


class PredictedPassage(StrictSerializer):
    id = id_field()
    mentions = PredictedMention(many=True, help_text="None says that your system found nothing here.")


@example(passages=[{"id": 1, "mentions": [{"start": 0, "end": 7, "text": "Measles", "concept": "DOID:8622"}]}])
class Predictions(StrictSerializer):
    passages = serializers.ListField(child=PredictedPassage(), allow_empty=False, max_length=PASSAGES_AT_ONCE)

    def validate_passages(self, passages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        (commonest, times), *_ = Counter(passage["id"] for passage in passages).most_common(1)
        if times > 1:
            raise ValidationError(f"Passage {commonest} is listed twice; give all its mentions together.")
        if sum(len(passage["mentions"]) for passage in passages) > MENTIONS_AT_ONCE:
            raise ValidationError(f"Send at most {MENTIONS_AT_ONCE:,} mentions at once.")
        return passages


class StoredSerializer(serializers.Serializer):
    passages = serializers.IntegerField(help_text="How many were new to the run.")
    suggestions = serializers.IntegerField(help_text="How many were stored.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Such as ids that the ontology lacks.")


@extend_schema_view(
    list=extend_schema(description="List runs (leads)"), retrieve=extend_schema(description="Get a run (leads)")
)
class RunViewSet(ListAndRetrieveViewSet):
    queryset = Run.objects.none()
    serializer_class = RunSerializer
    filters = RunFilters

    def visible(self) -> QuerySet[Any]:
        led = Corpus.objects.open_to(self.user, Role.LEAD)
        return Run.objects.filter(corpus__in=led).annotate(passages=passages_done())

    @extend_schema(request=NewRun, responses={200: RunSerializer, 201: RunSerializer, 409: ErrorSerializer})
    def create(self, request: Request) -> Response:
        """Open a run for another system's predictions (leads)

        The same name again gives the same run. Annotators see its suggestions only if a lead chooses it.
        """
        sent = NewRun.read(request.data)
        corpus, namespaces = corpus_for(request, sent["corpus"], Role.LEAD), known_namespaces(sent["namespaces"])
        is_known = corpus.runs.filter(is_external=True, linker=sent["linker"]).exists()
        run = external_run(corpus, sent["linker"], namespaces)
        if set(run.namespaces) != set(namespaces):
            raise ConflictError(f"{run} has other namespaces; choose another name.")
        shown = RunSerializer(self.visible().get(pk=run.pk)).data
        return Response(shown, status.HTTP_200_OK if is_known else status.HTTP_201_CREATED)

    @removes
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove a run (leads)"""
        run = self.get_object()
        return remove_if_confirmed(request, run.corpus_id, run=run)

    @extend_schema(request=Predictions, responses={200: StoredSerializer, 409: ErrorSerializer})
    @action(detail=True, methods=["post"])
    def predictions(self, request: Request, pk: str) -> Response:
        """Add predictions to another system's run (leads)

        All are stored or none. The run is scored on the passages that it has done, so send empty ones too.
        Sending a passage again is harmless; sending it with other mentions is a conflict.
        """
        run = self.get_object()
        if not run.is_external:
            raise ConflictError(f"{run} holds what this site's own linker found; open a run for your system.")
        predictions = _by_passage(run, Predictions.read(request.data)["passages"])
        again, report = Report(), Report()
        with transaction.atomic():
            Run.objects.select_for_update().get(pk=run.pk)
            done = set(run.coverage.filter(passage__in=predictions).values_list("passage", flat=True))
            store_predictions(run, {p: found for p, found in predictions.items() if p.pk in done}, again)
            if differing := again.left_out.total():
                raise ConflictError(f"The run has other predictions for {differing} of these passages; open a new run.")
            store_predictions(run, {p: found for p, found in predictions.items() if p.pk not in done}, report)
            if len(predictions) > len(done):
                record_training_exports(run)
        stored = {"passages": len(predictions) - len(done), "suggestions": report.done["suggestions"]}
        return Response(StoredSerializer({**stored, "warnings": report.warnings()}).data)


def _by_passage(run: Run, sent: list[dict[str, Any]]) -> dict[Passage, list[Prediction]]:
    passages = run.corpus.passages.visible().in_bulk([each["id"] for each in sent])
    predictions: dict[Passage, list[Prediction]] = {}
    for place, each in enumerate(sent):
        if (passage := passages.get(each["id"])) is None:
            raise ValidationError({f"passages.{place}.id": ["The run's corpus has no such passage."]})
        predictions[passage] = []
        for number, mention in enumerate(each["mentions"]):
            try:
                passage.check_quote(mention["start"], mention["end"], mention["text"])
            except InputError as error:
                raise ValidationError({f"passages.{place}.mentions.{number}": [str(error)]}) from error
            concept = mention.pop("concept")
            predictions[passage].append(Prediction(**mention, concepts=(concept,) if concept else ()))
    return predictions
