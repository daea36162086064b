"""What the API's routes share."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.cache import add_never_cache_headers
from rest_framework import mixins, viewsets
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.parsing import StrictSerializer
from annotator.models import Passage, User
from annotator.web.access import active_member, signed_in


class Filters(StrictSerializer):
    """A list's query parameters. Each field's `source` is the lookup that it fills."""

    def narrow(self, queryset: Any, user: User) -> Any:
        return queryset.filter(**self.validated_data)


class ApiViewSet(viewsets.GenericViewSet):
    """`visible` is all that the caller may see, and is the only way to a row."""

    lookup_value_regex = r"[0-9]{1,18}"
    ordering: ClassVar[tuple[str, ...]] = ("id",)

    @property
    def user(self) -> User:
        return signed_in(self.request)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        active_member(request)

    def visible(self) -> QuerySet[Any]:
        raise NotImplementedError

    def get_queryset(self) -> QuerySet[Any]:
        return self.visible()

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Each route has one kind of answer, so no Accept header is a reason to refuse."""
        return super().perform_content_negotiation(request, force=True)

    def passage(self, passage_id: int) -> Passage:
        return get_object_or_404(Passage.objects.open_to(self.user).select_related("corpus"), pk=passage_id)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


class ListViewSet(mixins.ListModelMixin, ApiViewSet):
    filters: ClassVar[type[Filters]]

    def filter_queryset(self, queryset: Any) -> Any:
        if self.action != "list":
            return queryset
        filters = self.filters(data=query_of(self.request, but=("cursor", "limit")))
        filters.is_valid(raise_exception=True)
        return filters.narrow(queryset, self.user)


class ListAndRetrieveViewSet(mixins.RetrieveModelMixin, ListViewSet):
    """A list whose rows can also be fetched by id."""


def query_of(request: Request, but: tuple[str, ...] = (), many: tuple[str, ...] = ()) -> Mapping[str, str]:
    """The query as plain data, so that a parameter left out is not read as a box left unticked.

    Those in `but` and `many` are for the caller to read, and those in `many` may be repeated.
    """
    lists = request.query_params.lists()
    repeated = {name: ["Give this once."] for name, values in lists if len(values) > 1 and name not in many}
    if repeated:
        raise ValidationError(repeated)
    return {name: value for name, value in request.query_params.dict().items() if name not in but + many}
