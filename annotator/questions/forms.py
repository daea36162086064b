from typing import Any

from django import forms

from linking.spans import COMMENT_LIMIT

NOTICE_LIMIT = 2000  # characters: it stands above everything else on the home page


class MessageField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser counts a line break as one character, and sends it as two."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class ReplyForm(forms.Form):
    text = MessageField(max_length=COMMENT_LIMIT, error_messages={"required": "Write a reply first."})


class NoticeForm(forms.Form):
    text = MessageField(
        label="New notice",
        max_length=NOTICE_LIMIT,
        widget=forms.Textarea({"rows": 3}),
        help_text="Keep it general. A notice is not recorded as help, so it must not give away any passage's labels.",
    )
