"""What people tell the site about themselves."""

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotator.models import User

EXPERTISE_HELP = "Published with your labels, so that doctors' and historians' readings can be compared."


class AccountForm(UserCreationForm):
    expertise = forms.ChoiceField(
        choices=User.Expertise.choices, widget=forms.RadioSelect, label="Your expertise", help_text=EXPERTISE_HELP
    )

    class Meta:
        model = User
        fields = ["username", "expertise"]
        labels = {"username": "User name"}
        help_texts = {"username": "Letters, digits and . - _ @ +, with no spaces. It is not published."}

    field_order = ["username", "password1", "password2", "expertise"]

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, label_suffix="", **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""
        if not self.instance.pk:
            self.initial.pop("expertise", None)
