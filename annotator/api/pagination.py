"""Pages by cursor: a late page is as quick as the first, and no total tells of rows that were not shown."""

import re
from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from annotator.api.parsing import StrictSerializer, id_field

PAGE_SIZE = 100
LARGEST_PAGE = 1_000


class CursorPages(CursorPagination):
    """Ordered by the view's `ordering`, whose first field is a whole number."""

    page_size = PAGE_SIZE
    page_size_query_param = "limit"
    page_size_query_description = f"Results a page: {PAGE_SIZE} by default, and never more than {LARGEST_PAGE:,}."
    max_page_size = LARGEST_PAGE
    cursor_query_description = "Don't set this; follow `next`."
    invalid_cursor_message = "This cursor is damaged; start again from the first page."
    offset_cutoff = 10**6  # rows that share that first field, such as the annotations of one passage

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return view.ordering

    def get_page_size(self, request: Request) -> int:
        return min(_PageSize.read({"limit": request.query_params.get("limit") or PAGE_SIZE})["limit"], LARGEST_PAGE)

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch(r"[0-9]{1,18}", str(cursor.position)):
            raise ValidationError({"cursor": [self.invalid_cursor_message]})
        return cursor


class _PageSize(StrictSerializer):
    limit = id_field()
