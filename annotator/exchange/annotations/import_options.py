"""What a user may say about the annotated files that they import."""

import re
import unicodedata
from dataclasses import dataclass

from annotator.formats.texts.options import ReadOptions
from annotator.models import Corpus, User
from annotator.runs.names import check_run_name
from ontology.errors import InputError

NAME_LIMIT = 150  # of an annotator


@dataclass(frozen=True, slots=True)
class ImportOptions:
    annotator: str = ""  # whose finished readings the files are
    run: str = ""  # or the system whose predictions they are
    encoding: str = ""
    may_admit: bool = True  # whether a named annotator who has an account becomes a member; waiting jobs hold the name

    def check(self, corpus: Corpus | None) -> None:
        if self.annotator and self.run:
            raise InputError("The files are either an annotator's work or a system's predictions; name one of the two.")
        ReadOptions(encoding=self.encoding)  # which refuses an unknown one
        if self.run:
            check_run_name(self.run)
        person = account_named(self.annotator) if self.annotator else None
        if person and person.is_sample:
            raise InputError(f"{person} is a model-labelled reader of the sample corpus; choose another name.")
        if (
            person
            and not (self.may_admit or is_left_over(person, corpus))
            and not person.memberships.filter(corpus=corpus).exists()
        ):
            raise InputError(f"{person} is not a member of this corpus; invite them first, or choose another name.")


def is_left_over(user: User, corpus: Corpus | None) -> bool:
    """An imported annotator who left this corpus's team with a removed import. Another import may bring them back."""
    if corpus is None or user.has_usable_password():
        return False
    states = corpus.removals.values_list("state", flat=True)
    return any(member["fields"]["user"] == user.pk for state in states for member in state.get("members", ()))


def username_of(name: str) -> str:
    """As a name is typed, such as “Dr Jane Roe”, made fit to sign in with."""
    username = re.sub(r"[^\w.@+-]+", "_", unicodedata.normalize("NFKC", name).strip()).strip("_")
    if not username or len(username) > NAME_LIMIT:
        raise InputError(f"An annotator needs a name of 1 to {NAME_LIMIT} letters or digits.")
    return username


def account_named(name: str) -> User | None:
    users = User.objects
    for wanted in (users.filter(username=name), users.named_like(username_of(name)), users.filter(pseudonym=name)):
        if found := wanted.order_by("pk").first():
            return found
    return None
