"""Term decisions: their history, deciding a name, and taking a decision back."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from django.db.models import F, QuerySet
from django.forms import model_to_dict
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.exposure import record_exceptions_shown, record_review_help
from annotator.api.errors import ErrorSerializer
from annotator.api.parsing import StrictSerializer, count_field, example, id_field
from annotator.api.resource import Filters, ListAndRetrieveViewSet
from annotator.api.spans import ConceptField
from annotator.checking.neighbours import neighbour_key
from annotator.checking.records import Judgement, Line, Name, Scope
from annotator.checking.reviewed_lines import visible_to
from annotator.checking.rules import Rules
from annotator.models import Corpus, Flag, Membership, Source, TermDecision, User, Verdict
from annotator.models.spans import KEY_LIMIT, term_of
from annotator.review.access import reviewer_in
from ontology.grouping import group_by_key


def _neighbours_field(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=KEY_LIMIT, help_text=help_text)


class NameFields(serializers.Serializer):
    text = serializers.CharField(max_length=1000, help_text="The name, as the list has it or in any spelling.")
    source = serializers.ChoiceField(Source.choices, default=Source.SUGGESTED.value)  # type: ignore[assignment]
    suggested = ConceptField(default="", help_text="The concept that the run gave it. An added name has none.")
    before = _neighbours_field("Only after these words.")
    after = _neighbours_field("Only before these words.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if not term_of(values["text"]):
            raise serializers.ValidationError({"text": ["A name needs a letter or a digit."]})
        if values["source"] != Source.ADDED and "suggested" not in self.initial_data:
            raise serializers.ValidationError({"suggested": ["Give it as the list has it, or the source `added`."]})
        for side in ("before", "after"):
            if values[side] and not neighbour_key(values[side]):
                raise serializers.ValidationError({side: ["Give words; a name can't be split by a mark."]})
        return values


class JudgementFields(serializers.Serializer):
    verdict = serializers.ChoiceField(Verdict.choices, help_text="`none`: not a disease. `open`: undecided again.")
    concept = ConceptField(default="", help_text="For `link`: an id, or null for “no suitable concept”.")
    flags = serializers.DictField(
        child=serializers.ChoiceField(Flag.choices), default=dict, help_text="By printed form; under “”, for any other."
    )
    broader = serializers.BooleanField(default=None, allow_null=True, help_text="Null leaves it as it was suggested.")
    words_before = serializers.IntegerField(default=0, help_text="Taken into the span or, if negative, left out of it.")
    words_after = serializers.IntegerField(default=0)


class ReviewedLineSerializer(StrictSerializer):
    passage = id_field()
    start = count_field()
    end = count_field()
    text = serializers.CharField(trim_whitespace=False)
    is_exception = serializers.BooleanField(default=False, help_text="The decision does not hold here.")
    concept = ConceptField(default="", help_text="What an exception is instead.")


@example(corpus=1, text="phthisis", suggested="DOID:2957", verdict="link", concept="DOID:2957", seen=[])
class NewTermDecision(NameFields, JudgementFields, StrictSerializer):
    corpus = id_field()
    key = serializers.UUIDField(default=None, help_text="Make one, and a request that is sent twice is stored once.")
    seen = serializers.ListField(
        child=serializers.UUIDField(), default=list, help_text="The keys of the decisions on this name that you know."
    )
    lines = ReviewedLineSerializer(many=True, default=list, help_text="Only those that a person looked at.")
    comment = serializers.CharField(default="", allow_blank=True)
    settles = serializers.BooleanField(default=False, help_text="For curators: end reviewers' differences.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if values["verdict"] == Verdict.LINK and "concept" not in self.initial_data:
            raise serializers.ValidationError({"concept": ["Give an id, or null for “no suitable concept”."]})
        return super().validate(values)


class TermDecisionSerializer(serializers.ModelSerializer):
    reviewer = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    suggested = ConceptField(help_text="The concept that the run gave the name.")
    concept = ConceptField()
    flags = serializers.DictField(child=serializers.ChoiceField(Flag.choices))
    in_force = serializers.SerializerMethodField()

    class Meta:
        model = TermDecision
        fields = read_only_fields = [
            *("id", "key", "corpus", "reviewer", "at", "text", "term", "source", "suggested", "before", "after"),
            *("verdict", "concept", "label", "flags", "broader", "words_before", "words_after", "comment"),
            *("in_force", "is_late", "settles", "withdrawn_at"),
        ]

    def get_in_force(self, decision: TermDecision) -> bool:
        return (decision.corpus_id, decision.key) in self.context["in_force"]


class TermConflictSerializer(ErrorSerializer):
    current = TermDecisionSerializer()


class TermDecisionFilters(Filters):
    corpus = id_field(required=False)
    text = serializers.CharField(required=False, max_length=1000, help_text="The name, in any spelling.")
    key = serializers.UUIDField(required=False)
    reviewer = serializers.CharField(required=False, max_length=150)

    def narrow(self, queryset: Any, user: User) -> Any:
        lookups = dict(self.validated_data)
        if "text" in lookups:
            lookups["term"] = term_of(lookups.pop("text"))
        return queryset.filter(**lookups)


@extend_schema_view(
    list=extend_schema(
        description="List term decisions, oldest first (reviewers)\n\nWith those that were replaced or withdrawn."
    ),
    retrieve=extend_schema(description="Get a term decision (reviewers)"),
)
class TermDecisionViewSet(ListAndRetrieveViewSet):
    queryset = TermDecision.objects.none()
    serializer_class = TermDecisionSerializer
    filters = TermDecisionFilters

    def visible(self) -> QuerySet[Any]:
        reviewed = [member.corpus_id for member in Membership.objects.of(self.user) if member.reviews]
        return TermDecision.objects.filter(corpus__in=reviewed).annotate(reviewer=F("user__username"))

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        if args:
            kwargs["context"] = {"in_force": _in_force(args[0] if kwargs.get("many") else args)}
        return super().get_serializer(*args, **kwargs)

    @extend_schema(request=NewTermDecision, responses={201: TermDecisionSerializer, 409: TermConflictSerializer})
    def create(self, request: Request) -> Response:
        """Decide a name (reviewers)

        If a decision that says otherwise is in force and is not in `seen`, your own is a conflict (409). Another
        reviewer's stays in force until a curator chooses, and yours is stored with `is_late`.
        """
        sent = NewTermDecision.read(request.data)
        corpus = reviewer_in(request, sent["corpus"]).corpus
        judgement = Judgement(**_without_null({field.name: sent[field.name] for field in fields(Judgement)}))
        try:
            decision = actions.decide_term(
                self.user,
                corpus,
                scope_in(sent),
                sent["text"],
                judgement,
                release=vocabulary.current_release(),
                lines=[Line(**_without_null(line)) for line in sent["lines"]],
                **{name: sent[name] for name in ("seen", "key", "settles", "comment")},
            )
        except actions.TermConflict as conflict:
            answer = {"detail": str(conflict), "current": self._shown(conflict.current)}
            return Response(answer, status.HTTP_409_CONFLICT)
        return Response(self._shown(decision), status.HTTP_201_CREATED)

    @extend_schema(responses={200: TermDecisionSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Withdraw a term decision (its reviewer, or a curator)

        It stays in the history, and what it replaced stands again.
        """
        decision = self.get_object()
        actions.withdraw_term_decision(self.user, decision)
        return Response(self._shown(decision))

    @extend_schema(responses=ReviewedLineSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def lines(self, request: Request, pk: str) -> Response:
        """List the lines that a decision's reviewer saw, with its exceptions (reviewers)

        Each one makes your reading of its passage an assisted one.
        """
        decision = self.get_object()
        passages = decision.corpus.passages.included().assisted()
        lines = visible_to(self.user, decision.lines.filter(passage__in=passages).order_by("passage", "start"))
        record_review_help(self.user, (line.passage_id for line in lines))
        record_exceptions_shown(self.user, lines)
        return Response(ReviewedLineSerializer([model_to_dict(line) for line in lines], many=True).data)

    def _shown(self, decision: TermDecision) -> dict[str, Any]:
        return self.get_serializer(self.visible().get(pk=decision.pk)).data


def scope_in(sent: dict[str, Any]) -> Scope:
    """From the values of `NameFields`."""
    name = Name(term_of(sent["text"]), sent["source"], sent["suggested"] or "")
    return Scope(name, neighbour_key(sent["before"]), neighbour_key(sent["after"]))


def _without_null(values: dict[str, Any]) -> dict[str, Any]:
    return {**values, "concept": values["concept"] or ""}


def _in_force(decisions: Sequence[TermDecision]) -> set[tuple[int, Any]]:
    """The corpus and key of each decision that is in force on these decisions' names."""
    terms = group_by_key((decision.corpus_id, decision.term) for decision in decisions)
    corpora = Corpus.objects.filter(pk__in=terms)
    return {(corpus.pk, rule.key) for corpus in corpora for rule in Rules.of(corpus, terms[corpus.pk], files=False)}
