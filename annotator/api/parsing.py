"""Reading what a caller sends. A name that we don't know is refused: a misspelt filter must not return everything."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any, TypeVar

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError

from annotator.formats.records import LARGEST_NUMBER

Sent = TypeVar("Sent", bound=type[serializers.Serializer])

LARGEST_ID = 2**53 - 1  # the largest that every JSON reader keeps exactly


class JSONParser(parsers.JSONParser):
    """JSON is UTF-8; Windows tools put a byte order mark before it."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            parsed = super().parse(stream, media_type, {"encoding": "utf-8-sig"})
            json.dumps(parsed, ensure_ascii=False).encode()
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        except UnicodeEncodeError:
            raise ParseError("The JSON holds half a surrogate pair, which is not text.") from None
        return parsed


def _refuse_unknown(sent: Iterable[str], known: Iterable[str]) -> None:
    names = list(known)
    if unknown := [name for name in sent if name not in names]:
        message = f"Not known here; choose from {', '.join(names)}." if names else "Not known here."
        raise serializers.ValidationError({name[:80]: [message] for name in unknown})


# The base of all that a caller sends. A docstring here would stand in the schema for each of them.
class StrictSerializer(serializers.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            _refuse_unknown(data, self.fields)
        return super().to_internal_value(data)

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


def example(**body: Any) -> Callable[[Sent], Sent]:
    """What the schema's page offers to send."""
    return extend_schema_serializer(examples=[OpenApiExample("An example", body, request_only=True)])


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


def count_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER, **options)
