"""The text around a span."""


def words_around(text: str, start: int, end: int, characters: int) -> tuple[str, str]:
    """Up to so many characters before the span, and after it. Where the text is cut, it is at a space, with "…"."""
    before = text[max(start - characters, 0) : start]
    if start > characters:
        before = "…" + before.split(" ", 1)[-1]
    after = text[end : end + characters]
    if len(text) > end + characters:
        after = after.rsplit(" ", 1)[0] + "…"
    return before, after
