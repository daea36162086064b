"""Whose work an export holds, for the card's acknowledgements and for the page that says who will be named."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.checking.history import histories, in_force
from annotator.formats.annotations.credit import Volunteers, alphabetical
from annotator.models import Annotation, Corpus, Decision, Reading, User
from annotator.models.passages import PassageQuerySet


def reviewers_of(corpus: Corpus) -> QuerySet[User]:
    """Those who have a term decision in force."""
    decisions = filter(None, map(in_force, histories(corpus).values()))
    return User.objects.filter(pk__in={decision.user_id for decision in decisions})


class Contributors:
    """Those who read these passages or settled their gold or, given a `person`, that one reader; and the reviewers."""

    def __init__(self, passages: PassageQuerySet, person: User | None = None, reviewers: Iterable[User] = ()) -> None:
        # A passage that was only opened is no work.
        has_annotations = Exists(Annotation.objects.current().filter(reading=OuterRef("pk")))
        readings = Reading.objects.filter(~Q(status=Reading.Status.IN_PROGRESS) | has_annotations)
        has_read = Exists(readings.filter(user=OuterRef("pk"), passage__in=passages))
        has_settled = Exists(Decision.objects.filter(curator=OuterRef("pk"), passage__in=passages.gold()))
        people = User.objects.filter(pk=person.pk) if person else User.objects.all()
        self._readers = set(people.filter(has_read))
        self._everyone = self._readers if person else self._readers | set(people.filter(has_settled))
        self._reviewers = set(reviewers)
        self._everyone = self._everyone | self._reviewers

    def volunteers(self) -> Volunteers:
        names = alphabetical(user.credit_name for user in self._everyone if user.credit_name)
        only_reader = next(iter(self._readers)).credit_name if len(self._readers) == 1 else ""
        only_reviewer = next(iter(self._reviewers)).credit_name if len(self._reviewers) == 1 else ""
        return Volunteers(names, only_reader, only_reviewer)

    def unnamed(self) -> int:
        return sum(not user.credit_name and not user.is_sample for user in self._everyone)

    def warnings(self) -> list[str]:
        """For the lead alone: on the card, a name beside an expertise would itself point to a pseudonym."""
        if name := self.volunteers().only_reader:
            return [f"{name} is the only reader, so anyone can tell that the labels are theirs."]
        sharing = Counter(user.expertise for user in self._everyone)
        alone = [user.credit_name for user in self._everyone if user.credit_name and sharing[user.expertise] == 1]
        warnings = [
            f"Nobody else in the dataset has the expertise of {name}, so those who know it can tell their labels."
            for name in alphabetical(alone)
        ]
        if name := self.volunteers().only_reviewer:
            warnings.append(f"{name} is the only reviewer, so those who know that can tell their pseudonym.")
        return warnings
