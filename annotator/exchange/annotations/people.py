"""The accounts that imported work is put down to. One that is made here can't sign in until a lead hands it over."""

import re
import secrets
import unicodedata

from annotator.exchange.annotations.report import AnnotationImportReport
from annotator.formats.annotations.records import Person
from annotator.models import Corpus, User
from ontology.errors import InputError

NAME_LIMIT = 150


def username_of(name: str) -> str:
    """As a name is typed, such as “Dr Jane Roe”, made fit to sign in with."""
    username = re.sub(r"[^\w.@+-]+", "_", unicodedata.normalize("NFKC", name).strip()).strip("_")
    if not username or len(username) > NAME_LIMIT:
        raise InputError(f"An annotator needs a name of 1 to {NAME_LIMIT} letters or digits.")
    return username


def account_named(name: str) -> User | None:
    users = User.objects.order_by("pk")
    for wanted in ({"username": name}, {"username__iexact": username_of(name)}, {"pseudonym": name}):
        if found := users.filter(**wanted).first():
            return found
    return None


class ReaderAccounts:
    """An import never lets an existing account into a corpus, unless `may_add_member` and it was asked for by name."""

    def __init__(self, corpus: Corpus, may_add_member: bool, report: AnnotationImportReport) -> None:
        self.corpus, self.report = corpus, report
        self.may_add_member = may_add_member and not report.is_dry_run
        self._known: dict[str | Person, User] = {}

    def named(self, name: str) -> User:
        if name not in self._known:
            user = self._known[name] = account_named(name) or self._create(username_of(name))
            if self.may_add_member:
                self.corpus.add_member(user)
        return self._known[name]

    def of(self, person: Person) -> User:
        """The account of a reader or curator whom an export names."""
        if person not in self._known:
            username = person.pseudonym
            if User.objects.filter(username__iexact=username).exists():
                username = f"{username[: NAME_LIMIT - 9]}-{secrets.token_hex(4)}"
            profile = {"pseudonym": person.pseudonym, "expertise": person.expertise, "is_sample": person.model_labelled}
            known = User.objects.filter(pseudonym=person.pseudonym).first()
            self._known[person] = known or self._create(username, **profile)
        return self._known[person]

    def _create(self, username: str, **profile: object) -> User:
        user = User(username=username, **profile)
        user.set_unusable_password()
        if not self.report.is_dry_run:
            user.save()
            self.corpus.add_member(user)
        self.report.add_new_account(user)
        return user
