"""What people tell the site about themselves, and what a lead says about them."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm, UserCreationForm

from annotator.accounts.credit import CreditFields
from annotator.corpora.assignments.forms import languages_field
from annotator.models import Role, User
from annotator.web.forms import EditForm
from annotator.web.new_secrets import SecretForm

EXPERTISE_HELP = "Published with your labels, so that doctors' and historians' readings can be compared."
NAME_TAKEN = "Someone has this name already; choose another."
ROLES = [
    (Role.ANNOTATOR, "Annotator: reads passages, and sees only their own labels"),
    (Role.CURATOR, "Curator: also settles disagreements and sees the figures"),
    (Role.LEAD, "Lead: also manages the team, the texts, the settings and exports"),
]


def expertise_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=User.Expertise.choices, widget=forms.RadioSelect, label="Your expertise", help_text=EXPERTISE_HELP
    )


class ShortLabelsMixin(forms.BaseForm):
    """Shorter labels and help than Django gives its account forms."""

    LABELS_AND_HELP = {
        "username": ("User name", "Letters, digits and . - _ @ +, with no spaces. It is not published."),
        "password1": ("Password", "At least 8 characters, and not a common one."),
        "password2": ("Password again", ""),
        "old_password": ("Present password", ""),
        "new_password1": ("New password", "At least 8 characters, and not a common one."),
        "new_password2": ("New password again", ""),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.fields.keys() & self.LABELS_AND_HELP.keys():
            self.fields[name].label, self.fields[name].help_text = self.LABELS_AND_HELP[name]


class AccountForm(ShortLabelsMixin, CreditFields, UserCreationForm):
    """A new account or, given an instance, an imported annotator's that is taken over."""

    expertise = expertise_field()
    field_order = ["username", "password1", "password2", "expertise", "is_named"]

    class Meta:
        model = User
        fields = ["username", "expertise", "credit_name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.pk:
            self.initial.pop("expertise", None)  # they must choose

    def clean_username(self) -> str:
        name = User.normalize_username(self.cleaned_data["username"])
        if User.objects.named_like(name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(NAME_TAKEN)
        return name


class NewPasswordForm(ShortLabelsMixin, SetPasswordForm):
    pass


class ChangePasswordForm(ShortLabelsMixin, PasswordChangeForm):
    pass


class ProfileForm(CreditFields, EditForm):
    expertise = expertise_field()

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, {name: getattr(user, name) for name in ("expertise", "languages", "credit_name")})
        self.fields["languages"] = languages_field(user, user)
        self.order_fields(["expertise", "languages"])


class JoinForm(CreditFields, EditForm):
    """For someone who joins with the account that they have."""


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "The user name or the password is wrong."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "User name"

    def clean_username(self) -> str:
        """As the account spells it, so that capitals neither matter nor buy a guesser more attempts."""
        account = User.objects.named(self.cleaned_data["username"])
        return account.username if account else self.cleaned_data["username"].lower()


class InvitationForm(SecretForm):
    note = forms.CharField(
        label="Whom it is for", help_text="Only a reminder for the leads.", max_length=100, required=False
    )
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial=Role.ANNOTATOR)


class MemberForm(EditForm):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)
    is_active = forms.BooleanField(
        label="Active", help_text="Untick to end their access. Their work is kept, and still counts.", required=False
    )
    may_review = forms.NullBooleanField(
        label="Reviews terms",
        help_text="A reviewer's decision on a name holds for the whole corpus. The lines that they see count as help.",
        widget=forms.Select(choices=[("", "If a curator or lead"), (True, "Yes"), (False, "No")]),
        required=False,
    )


class SiteMemberForm(MemberForm):
    leads_site = forms.BooleanField(
        label="Leads the whole site",
        help_text="They then lead every corpus, whatever is chosen above, and may add corpora and load ontologies.",
        required=False,
    )
