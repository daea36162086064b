"""A volunteer's choice to be named on the cards of datasets."""

from typing import Any

from django import forms

from annotator.models.people import CREDIT_NAME_LIMIT
from annotator.web.printed_text import check_printable


class CreditFields(forms.Form):
    """It cleans to `credit_name` alone, which is empty for someone who is not to be named."""

    is_named = forms.BooleanField(
        label="Name me in the acknowledgements",
        help_text=(
            "Of the datasets that hold your work. The list does not say which labels are yours, but people can tell "
            "if you are the only reader, or the only one of your expertise. You can withdraw on your profile; "
            "what has been exported by then keeps your name."
        ),
        required=False,
    )
    credit_name = forms.CharField(
        label="Your name, as it should be printed",
        max_length=CREDIT_NAME_LIMIT,
        required=False,
        validators=[check_printable],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["is_named"] = bool(self.initial.get("credit_name"))

    def clean(self) -> dict[str, Any]:
        super().clean()
        is_named = self.cleaned_data.pop("is_named")
        if "credit_name" in self.errors:
            return self.cleaned_data
        name = " ".join(self.cleaned_data["credit_name"].split())
        self.cleaned_data["credit_name"] = name if is_named else ""
        if is_named and not name:
            self.add_error("credit_name", "Give your name, or untick the box above to stay unnamed.")
        elif name and not is_named and not self.initial["is_named"]:
            self.add_error("credit_name", "Tick the box above to be named, or leave this empty.")
        return self.cleaned_data
