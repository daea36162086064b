"""The labels with which a member reads a whole document: experts' own or the gold, and a run's if they ask."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

from annotator.annotating.exposure import record_help
from annotator.annotating.help import record_checked_links_shown
from annotator.checking.links import Basis, Checker
from annotator.gold.store import recompute_outdated
from annotator.models import Annotation, Corpus, Dispute, GoldMention, Help, Membership, Passage, Reading, Suggestion
from annotator.web.highlights import Highlight, concept_title, marked

Highlights = Iterator[tuple[int, Highlight]]  # each with its passage's id
# For each basis of a checked link, its kind of highlight and what its title calls it.
CHECKED_KINDS = {
    Basis.SEEN: ("checked-seen", "Checked, a reviewer saw this line"),
    Basis.RULE: ("checked-rule", "Checked, a rule reached it"),
    Basis.SUGGESTED: ("proposed", "Suggested, not yet checked"),
}


class LabelledPassage(NamedTuple):
    passage: Passage
    text: SafeString
    status: str | None  # of the member's own reading
    kinds: set[str]
    standing: str  # if gold is asked for; "hidden" where they may not see it
    is_help_withheld: bool


def labelled_passages(
    member: Membership, passages: Sequence[Passage], *, with_suggestions: bool, with_checked: bool, with_gold: bool
) -> list[LabelledPassage]:
    ids = [passage.pk for passage in passages]
    if with_gold:
        recompute_outdated()
    standings = dict(Passage.objects.filter(pk__in=ids).labels_visible_to(member.user).values_list("pk", "standing"))
    statuses = dict(Reading.objects.filter(user=member.user_id, passage__in=ids).values_list("passage", "status"))
    highlights = defaultdict(list)
    sources = [_gold(list(standings)) if with_gold else _annotations(member, ids)]
    sources += [_suggestions(member, ids)] if with_suggestions else []
    if with_checked:
        helped = [each for each in passages if each.pk in standings or not _is_read_without_help(each, member.corpus)]
        sources.append(_checked_links(member, helped))
    with_help = with_suggestions or with_checked
    for source in sources:
        for passage_id, highlight in source:
            highlights[passage_id].append(highlight)
    return [
        LabelledPassage(
            passage,
            marked(passage.text, highlights[passage.pk]),
            statuses.get(passage.pk),
            {highlight.kind for highlight in highlights[passage.pk]},
            standings.get(passage.pk, "hidden") if with_gold else "",
            with_help and passage.pk not in standings and _is_read_without_help(passage, member.corpus),
        )
        for passage in passages
    ]


def _is_read_without_help(passage: Passage, corpus: Corpus) -> bool:
    """It follows from the settings alone, so it can't tell whether there was anything to suggest."""
    return passage.draw < corpus.unassisted_share or corpus.suggestions == Corpus.Suggestions.NEVER


def _annotations(member: Membership, ids: Sequence[int]) -> Highlights:
    for each in Annotation.objects.filter(passage__in=ids).current().visible_to(member.user):
        kind = "mine" if each.user_id == member.user_id else "others"
        yield each.passage_id, Highlight(each.start, each.end, kind, concept_title(each))


def _gold(visible_ids: Sequence[int]) -> Highlights:
    for each in GoldMention.objects.filter(passage__in=visible_ids):
        title = concept_title(each) if each.experts else f"{concept_title(each)}; by a curator alone"
        yield each.passage_id, Highlight(each.start, each.end, "gold" if each.experts else "curated", title)
    disputes = Dispute.objects.filter(passage__in=visible_ids, passage__standing=Passage.Standing.DISPUTED)
    for dispute in disputes.filter(state__in=[Dispute.State.OPEN, Dispute.State.REOPENED]):
        yield dispute.passage_id, Highlight(dispute.start, dispute.end, "disputed", "In dispute")


def _suggestions(member: Membership, ids: Sequence[int]) -> Highlights:
    namespaces = member.corpus.namespaces
    suggestions = Suggestion.objects.filter(passage__in=ids).shown().visible_to(member.user).defer("trail")
    shown = [each for each in suggestions if not namespaces or each.namespace in namespaces]
    record_help(member.user, [each.passage_id for each in shown], [Help.SUGGESTIONS])
    for each in shown:
        yield each.passage_id, Highlight(each.start, each.end, "proposed", f"Suggested: {concept_title(each)}")


def _checked_links(member: Membership, passages: Sequence[Passage]) -> Highlights:
    links = Checker(member.corpus, viewer=member.user).links_in({passage.pk: passage.text for passage in passages})
    record_checked_links_shown(member.user, member.corpus, links)
    for passage_id, found in links.items():
        for link in found:
            kind, called = CHECKED_KINDS[link.basis]
            called += f" from {link.file}" if link.file else ""
            yield passage_id, Highlight(link.start, link.end, kind, f"{called}: {concept_title(link)}")
