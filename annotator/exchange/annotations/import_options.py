"""What a user may say about the annotated files that they import."""

from dataclasses import dataclass

from annotator.exchange.annotations.attribution import account_named
from annotator.exchange.annotations.predictions import check_run_name
from annotator.formats.texts.options import ReadOptions
from annotator.models import Corpus
from ontology.errors import InputError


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
        if person and not self.may_admit and not person.memberships.filter(corpus=corpus).exists():
            raise InputError(f"{person} is not a member of this corpus; invite them first, or choose another name.")
