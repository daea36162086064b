"""The names that a run may learn from a corpus's gold."""

from django.db.models import Count, Min, QuerySet

from annotator.models import Corpus, GoldMention
from linking.records import LearnedName


def learned_names(corpus: Corpus) -> tuple[tuple[LearnedName, ...], list[int]]:
    """The names, commonest first, and the ids of the documents that they come from."""
    gold: QuerySet[GoldMention] = GoldMention.objects.filter(passage__in=corpus.passages.gold(), unsure=False)
    gold = gold.exclude(concept="")
    rows = gold.values("first_word", "term", "concept", "flag").annotate(count=Count("pk"), name=Min("text"))
    names = [LearnedName(row["name"], row["concept"], row["flag"], row["count"]) for row in rows]
    names.sort(key=lambda name: (-name.count, name.name, name.concept, name.flag))
    # Read second: gold that arrives in between then costs a document its score, and is never scored on itself.
    return tuple(names), list(gold.values_list("passage__document", flat=True).distinct())
