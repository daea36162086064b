"""Linking a piece of text, with no language model and nothing stored."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import vocabulary
from annotator.annotating.exposure import record_help
from annotator.annotating.help import allows_hints
from annotator.api.parsing import StrictSerializer, example
from annotator.api.resource import ApiViewSet
from annotator.api.suggestions import MentionSerializer
from annotator.formats.texts.limits import PASSAGE_CHARACTERS
from annotator.models import Help, Passage, User
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText


@example(text="He had phthisis, and then Bright's disease.")
class TextToLink(StrictSerializer):
    text = serializers.CharField(max_length=PASSAGE_CHARACTERS, trim_whitespace=False)
    threshold = serializers.FloatField(
        min_value=0, max_value=1, required=False, help_text="The least confidence; by default, the linker's own."
    )


class LinkedMentionSerializer(MentionSerializer):
    historical = serializers.BooleanField(help_text="Whether it has either flag.")


class LinkedTextSerializer(serializers.Serializer):
    linker = serializers.CharField()
    release = serializers.CharField()
    semantic = serializers.BooleanField(help_text="Whether search by meaning took part.")
    mentions = LinkedMentionSerializer(many=True)


class LinkViewSet(ApiViewSet):
    permission_classes = [IsAuthenticated]  # a read-only token will do, since nothing is stored

    @extend_schema(operation_id="link", request=TextToLink, responses={200: LinkedTextSerializer})
    def create(self, request: Request) -> Response:
        """Link a piece of text

        The `retrieval` linker finds and links diseases and symptoms. A passage that you are to read without help
        is refused, and linking any other of your passages makes your reading of it an assisted one.
        """
        sent, search = TextToLink.read(request.data), vocabulary.current_search()
        passages = _passages_in(sent["text"], self.user)
        linker = retrieval_linker(search, LinkerOptions(threshold=sent.get("threshold")))
        (linked,) = linker.link(DocumentText("", (PassageText(1, sent["text"]),)))
        record_help(self.user, passages, [Help.SUGGESTIONS])
        facts = {"linker": linker.provenance.linker, "release": search.release.digest, "semantic": search.semantic}
        return Response(LinkedTextSerializer({**facts, "mentions": linked.links}).data)


def _passages_in(text: str, user: User) -> list[int]:
    """The user's passages that this text is, or has as lines. It stops a slip, not someone who rewords a passage."""
    pieces = {form for piece in (text, *text.splitlines()) for form in (piece, piece.strip()) if form}
    passages = Passage.objects.open_to(user).filter(text__in=pieces)
    blind = passages.exclude(pk__in=passages.labels_visible_to(user)).select_related("corpus", "document")
    if unassisted := next((passage for passage in blind if not allows_hints(passage)), None):
        raise PermissionDenied(f"This text holds {unassisted}, which is to be read without suggestions.")
    return list(passages.values_list("pk", flat=True))
