"""What `Links` must give, worked out from the runs, decisions and gold without anything that is stored for counting."""

from collections import Counter, defaultdict

from annotator.checking.links import Checker
from annotator.counting.concept_ids import Diseases
from annotator.counting.links import Links
from annotator.counting.records import Extent, Hit, Selection, Size, Tier
from annotator.counting.words import name_key
from annotator.models import Corpus, Coverage, GoldMention, Suggestion

LUNG, MEASLES, FEVER = "DOID:2957", "DOID:8622", "SYMP:0000613"
ASKED = [{LUNG}, {MEASLES}, {LUNG, MEASLES, FEVER}]


def links_for(corpus, user=None, tier=Tier.CHECKED):
    return Links(Selection(corpus, corpus.memberships.get(user=user) if user else None, tier))


def visible_passages(corpus, user, tier):
    passages = corpus.passages.included()
    if user is None:
        return set(passages)
    is_helped = corpus.memberships.get(user=user).reviews or corpus.suggestions != "never"
    return {*passages.labels_visible_to(user), *(passages.assisted() if is_helped and tier != Tier.GOLD else ())}


def covered_spans(corpus, user, tier):
    """For each covered passage by id: each span's offsets, concept and flag, and whether it is decided."""
    if tier == Tier.GOLD:
        spans = {passage.pk: [] for passage in corpus.passages.gold()}
        for each in GoldMention.objects.filter(passage__in=spans, unsure=False):
            spans[each.passage_id] += [((each.start, each.end), id_, each.flag, False) for id_ in each.concepts]
        return spans
    texts = dict(Coverage.objects.filter(run__corpus=corpus).shown().values_list("passage", "passage__text"))
    if tier == Tier.SUGGESTED:
        spans = {pk: [] for pk in texts}
        for each in Suggestion.objects.filter(passage__in=texts).shown():
            spans[each.passage_id].append(((each.start, each.end), each.concept, each.flag, False))
        return spans
    return {
        pk: [(link.offsets, link.concept, link.flag, link.is_decided) for link in links]
        for pk, links in Checker(corpus, viewer=user).links_in(texts).items()
    }


def expected(corpus, user, tier):
    """Each passage's extent, and the counted ones' mentions with whether they are flagged and decided."""
    visible, extents, mentions = visible_passages(corpus, user, tier), {}, {}
    covered = covered_spans(corpus, user, tier)
    for passage in corpus.passages.included():
        spans, size = covered.get(passage.pk), Size(1, len(passage.text.split()))
        if passage not in visible and (spans is not None or tier == Tier.GOLD):
            extents[passage] = Extent(hidden=size)
        elif spans is None:
            extents[passage] = Extent(uncovered=size)
        else:
            by_offsets = defaultdict(list)
            for offsets, concept, flag, is_decided in spans:
                if concept and (not corpus.namespaces or concept.split(":")[0] in corpus.namespaces):
                    by_offsets[offsets].append((concept, flag != "none", is_decided))
            mentions[passage] = []
            for (start, end), alike in sorted(by_offsets.items()):
                concepts, flagged, decided = zip(*alike, strict=True)
                text = passage.text[start:end]
                hit = Hit(passage.pk, start, end, text, name_key(text), tuple(sorted(set(concepts))))
                mentions[passage].append((hit, any(flagged), any(decided)))
            extents[passage] = Extent(counted=size._replace(mentions=len(by_offsets)))
    return extents, mentions


def assert_is_exact(corpus, user=None, tier=Tier.CHECKED):
    corpus = Corpus.objects.get(pk=corpus.pk)
    links, (extents, mentions) = links_for(corpus, user, tier), expected(corpus, user, tier)
    documents = {passage.pk: passage.document_id for passage in extents}
    assert links.in_passages(documents) == {p.pk: [hit for hit, _, _ in found] for p, found in mentions.items()}
    assert links.passage_extents(list(set(documents.values()))) == {p.pk: extent for p, extent in extents.items()}
    by_document = defaultdict(Extent)
    for passage, extent in extents.items():
        by_document[passage.document_id] = by_document[passage.document_id].plus(extent)
    assert links.extents() == by_document
    runs = Coverage.objects.filter(passage__in=mentions if tier != Tier.GOLD else []).shown()
    assert links.runs() == sorted({coverage.run_id for coverage in runs})
    everything = [mention for found in mentions.values() for mention in found]
    names, flagged, diseases = Counter(), set(), Diseases(corpus)
    for hit, is_flagged, _ in everything:
        keys = {(hit.name, diseases.current(id_)) for id_ in hit.concepts}
        names.update(keys)
        flagged |= keys if is_flagged else set()
    assert {(each.name, each.concept): each.hits for each in links.names()} == names
    assert {(each.name, each.concept) for each in links.names() if each.is_flagged} == flagged
    for concepts in ASKED:
        found = [(hit, is_decided) for hit, _, is_decided in everything if concepts & set(hit.concepts)]
        _assert_hits(links, concepts, [hit for hit, _ in found], documents)
        share = sum(is_decided for _, is_decided in found) / len(found) if found and tier == Tier.CHECKED else None
        assert links.share_decided(concepts) == share


def _assert_hits(links, concepts, hits, documents):
    assert sorted(links.of_concepts(concepts)) == sorted(hits)
    assert sum(each.hits for each in links.names(concepts)) == len(hits)
    forms = links.mentions_in(concepts, links.hits(concepts)).by_form()
    assert forms == Counter((hit.name, hit.text) for hit in hits)
    fever = name_key("fever")
    for name, without in (("", ()), (fever, ()), ("", {fever})):
        counts = Counter(hit.passage for hit in hits if name in ("", hit.name) and hit.name not in without)
        assert sorted(links.hits(concepts, name, without)) == sorted((pk, documents[pk], n) for pk, n in counts.items())
