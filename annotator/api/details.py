"""What the routes of documents and passages share about details."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q
from rest_framework import serializers

from annotator.api.parsing import StrictSerializer, example
from annotator.api.resource import Filters
from annotator.corpora.details.filtering import spellings_of
from annotator.corpora.details.values import column_keys
from annotator.formats.texts import limits
from annotator.formats.texts.columns import checked_columns
from annotator.formats.texts.details import read_typed_detail
from annotator.models import Document, User
from ontology.errors import InputError


class LanguageField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return read_typed_detail("language", super().to_internal_value(data))
        except InputError as error:
            raise serializers.ValidationError(f"{error}.") from error


class ColumnsField(serializers.DictField):
    child = serializers.CharField(allow_blank=True, allow_null=True)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        try:
            return checked_columns({name: value or "" for name, value in super().to_internal_value(data).items()})
        except InputError as error:
            raise serializers.ValidationError(f"{str(error)[:1].upper()}{str(error)[1:]}.") from error

    def to_representation(self, value: Any) -> dict[str, str]:
        return {name: text for name, text in value.items() if text}


def _detail(**options: Any) -> Any:
    return serializers.CharField(required=False, allow_blank=True, allow_null=True, **options)


@example(columns={"speaker": "Dr Hall"})
class PassageChanges(StrictSerializer):
    columns = ColumnsField(required=False, help_text="Only those named change. An empty value or null clears one.")

    @classmethod
    def changes(cls, data: Any) -> dict[str, str]:
        sent = cls.read(data)
        columns = column_keys(sent.pop("columns", {}))
        return {key: value or "" for key, value in sent.items()} | columns


@example(date="1929-03", language="en", columns={"author": "W. Hall"})
class DocumentChanges(PassageChanges):
    title = _detail()
    date = _detail(help_text="1929, or 1929-03-16. The year follows it.")
    journal = _detail()
    pmc_id = _detail()
    source = _detail()
    language = _detail(help_text="A code or a name, such as fr or French.")


class ColumnFilters(Filters):
    column = serializers.CharField(
        required=False, max_length=limits.COLUMN_NAME_CHARACTERS, help_text="Those that have this further column."
    )
    value = serializers.CharField(
        required=False, max_length=limits.DETAIL_CHARACTERS, help_text="That column's whole value, in any case."
    )

    @staticmethod
    def with_column(names: Sequence[str], value: str, is_whole: bool) -> Q:
        raise NotImplementedError

    def validate(self, attrs: Mapping[str, Any]) -> Any:
        if "value" in attrs and "column" not in attrs:
            raise serializers.ValidationError({"column": ["Name the column that has this value."]})
        return attrs

    def narrow(self, queryset: Any, user: User) -> Any:
        lookups = dict(self.validated_data)
        column, value = lookups.pop("column", ""), lookups.pop("value", "")
        if column:
            names = spellings_of(Document.objects.open_to(user), column)
            queryset = queryset.filter(self.with_column(names, value, True))
        return queryset.filter(**lookups)
