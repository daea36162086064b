"""A small campaign with every kind of label in it, each carrying a mark that says who may see it."""

from dataclasses import dataclass

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.assignments import assign
from annotator.counting.link_index import preparing
from annotator.counting.queries import parse_query
from annotator.counting.records import Selection
from annotator.counting.samples.drawing import draw_sample
from annotator.counting.samples.frame import Frame, Stratum
from annotator.gold.store import recompute_gold
from annotator.gold.votes import votes_for_curator
from annotator.models import (
    Annotation,
    Decision,
    DroppedCandidate,
    Exposure,
    Flag,
    GoldMention,
    Passage,
    Rejection,
    Reply,
    ReviewedLine,
    Revision,
    Role,
    Source,
    Suggestion,
    UnplacedWork,
    User,
)
from annotator.models.questions import comment_digest
from annotator.questions.notices import post_notice
from annotator.questions.replies import answer
from annotator.removal.removing import remove
from annotator.removal.target import Target
from linking.spans import LinkedSpan
from tests.builders import PASSWORD, annotate, change, make_corpus, make_member, make_passages, read, suggest
from tests.categories import make_category
from tests.corrections import correct
from tests.reviewing import decide_name, line

TEXT = "markedtext"  # for members: the corpus, its texts, and suggestions where help is allowed
OFFERED = "markedoffer"
CURATED = "markedcurated"  # for curators: others' work on passages that have left their queue
QUEUED = "markedqueued"  # for those with no queue: others' work on the rest
UNASSISTED = "markedunassisted"  # likewise: suggestions for the passage that is read without help

MEASLES, ASTHMA, TUBERCULOSIS, PERTUSSIS = "DOID:8622", "DOID:2841", "DOID:399", "DOID:1116"
DROPPED = "DOID:7777777"  # as if an earlier release had it
CONCEPTS = (MEASLES, ASTHMA, TUBERCULOSIS, PERTUSSIS, DROPPED)

# A passage for each state, in the order of the corpus, named by the invented word that is labelled in it.
WORDS = {
    "waitword": QUEUED,  # short of a reading
    "aloneword": QUEUED,  # the same, and unassisted
    "agreedword": QUEUED,  # gold, but the viewers are still reading it
    "arguedword": QUEUED,  # disputed, likewise
    "goldword": CURATED,
    "openword": CURATED,  # disputed, and the viewers have finished it
}


@dataclass
class World:
    corpus: object
    passages: dict
    run: object
    rivals: list
    lead: User  # of the site, with no queue

    def passages_marked(self, marks):
        return [self.passages[word].pk for word, mark in WORDS.items() if mark in marks]

    def alter(self, marks):
        """Change all that is marked so: concepts, flags, agreement, and on the unassisted passage the spans too."""
        passages = self.passages_marked(marks)
        votes = Annotation.objects.filter(passage__in=passages, user__in=self.rivals)
        other = {"concept": PERTUSSIS, "label": "another", "flag": Flag.OBSOLETE, "typo": "", "broader": True}
        # How many changed concepts are hidden from a curator is told on purpose, so that number stays.
        votes.exclude(concept=DROPPED).update(**other)
        votes.update(comment="", unsure=True)
        votes.filter(user=self.rivals[1], text__in=["agreedword", "goldword"]).update(concept=ASTHMA)
        Revision.objects.filter(annotation__in=votes).delete()
        Reply.objects.filter(annotation__in=votes).delete()
        Decision.objects.filter(passage__in=passages).delete()
        Rejection.objects.filter(passage__in=passages).delete()
        UnplacedWork.objects.filter(passage__in=passages).delete()
        alone = self.passages["aloneword"]
        span = {"start": 0, "end": 3, "text": alone.text[:3], "term": alone.text[:3]}
        votes.filter(passage=alone, text="aloneword").update(**span)
        Suggestion.objects.filter(passage=alone).update(**other, **span, confidence=0.4, reason="", trail=[])
        DroppedCandidate.objects.filter(passage=alone).delete()
        ReviewedLine.objects.filter(passage=alone).delete()
        self.run.parameters = {"learned": [{"name": "another", "concept": ASTHMA}]}
        self.run.save(update_fields=["parameters"])
        recompute_gold(passages)
        for sample in self.corpus.count_samples.all():
            _redraw(sample, alone)
        preparing.refresh(self.corpus)  # as it was before, since the overview waits for it

    def empty(self, word):
        """Leave a passage none of its words, and nothing that a run or a reviewer found in them."""
        passage = self.passages[word]
        for rows in (passage.suggestions, passage.dropped_candidates, passage.reviewed_lines):
            rows.all().delete()
        GoldMention.objects.filter(passage=passage).delete()
        Passage.objects.filter(pk=passage.pk).update(text="x" * len(passage.text))


def plant():
    corpus = make_corpus(f"{TEXT} corpus", unassisted_share=0.5, licence="CC0-1.0")
    texts = [f"The {word} and the {word}b and the {word}c of {TEXT}." for word in WORDS]
    passages = dict(zip(WORDS, make_passages(corpus, *texts, name=f"{TEXT}.txt"), strict=True))
    for word, passage in passages.items():
        passage.draw = 0.1 if word == "aloneword" else 0.9
        passage.save(update_fields=["draw"])
    rivals = [make_member(corpus, name, expertise=name, credit_name=f"A {name}") for name in ("doctor", "historian")]
    world = World(corpus, passages, None, rivals, User.objects.create_superuser("free lead", password=PASSWORD))
    for word in ("waitword", "goldword"):
        _correct(world, word)
    for word, mark in WORDS.items():
        _suggest(world, word, UNASSISTED if word == "aloneword" else OFFERED)
        for rival in rivals:
            _vote(world, rival, word, mark)
        if word in ("arguedword", "openword"):
            _settle(world, word, mark)
        answer(world.lead, passages[word].annotations.get(user=rivals[1], text=word), comment_digest(mark), mark)
    assign(corpus, corpus.documents.all(), list(corpus.memberships.filter(user=rivals[0])))
    corpus.passages.filter(pk=passages["waitword"].pk).update(exclusion_reason="heading")  # and put back
    post_notice(world.lead, corpus, TEXT)
    world.run.parameters = {"learned": [{"name": QUEUED, "concept": MEASLES}]}
    world.run.save(update_fields=["parameters"])
    _review(world)
    make_category(rivals[0], corpus, f"{TEXT} kinds", MEASLES, TUBERCULOSIS, "and the", f"-{ASTHMA}", note=TEXT)
    _plant_removals(world)
    _draw_samples(world)
    return world


def enlist(world, role, **profile):
    """Someone who is part way through their own queue."""
    user = make_member(world.corpus, "viewer", role, **profile)
    for word in ("agreedword", "arguedword"):
        actions.start_or_resume(user, world.passages[word])
    annotate(user, world.passages["agreedword"], "agreedword", MEASLES, comment="their own")
    read(user, world.passages["openword"], {"openwordb": TUBERCULOSIS})
    return user


def stranger():
    return make_member(make_corpus("Elsewhere"), "viewer", Role.LEAD)


def _draw_samples(world):
    for concept in (TUBERCULOSIS, MEASLES):
        draw_sample(Selection(world.corpus), parse_query(concept, world.corpus), seed=1)


def _redraw(sample, passage):
    """As if the passage had been in another stratum, and another seed had given the same order."""
    codes = Frame.unpacked(sample.frame).codes.copy()
    codes[passage.number] = Stratum.OTHER if codes[passage.number] >= Stratum.HITS else Stratum.HITS
    frame = Frame(codes)
    sample.frame, sample.strata, sample.seed = frame.packed(), frame.sizes_by_name(), sample.seed + 1
    sample.save()


def _plant_removals(world):
    """The rivals' work as an import that could be removed, and a removed document with their work on it."""
    annotation_import = world.corpus.annotation_imports.create(name=f"{TEXT}.jsonl")
    world.corpus.readings.filter(user=world.rivals[1]).update(annotation_import=annotation_import)
    (passage,) = make_passages(world.corpus, f"A removed {TEXT}.", name=f"removed {TEXT}")
    annotate(world.rivals[0], passage, "removed", MEASLES, comment=QUEUED)
    remove(Target(world.corpus, documents=world.corpus.documents.filter(pk=passage.document_id)), world.lead)


def _correct(world, word):
    """A correction that leaves a rival's annotation without a place and, where all may see it, one of the lead's."""
    passage, mark = world.passages[word], WORDS[word]
    longer = correct(passage, f"{passage.text} Lostword.")
    for user in (world.rivals[0], world.lead) if mark == CURATED else world.rivals[:1]:
        annotate(user, longer, "Lostword", MEASLES, comment=mark)
    longer.annotations.update(label=mark)
    world.passages[word] = correct(longer, passage.text, world.lead)
    world.lead.readings.all().delete()
    world.lead.memberships.update(takes_passages=False, unblinded_until=None)
    Exposure.objects.filter(user=world.lead).delete()


def _suggest(world, word, mark):
    passage = world.passages[word]
    trail = ({"stage": "detection", "note": mark},)
    evidence = {"typo": mark, "flag": "historical", "trail": trail, "dropped": {f"{word}b": ASTHMA, TEXT: ASTHMA}}
    world.run = suggest(passage, {word: TUBERCULOSIS}, world.run, **evidence)
    passage.suggestions.update(label=mark, reason=mark)
    passage.dropped_candidates.update(label=mark)


def _review(world):
    """Rules that contradict gold, an added name, and two reviewers who differ on a name that is in every passage.

    They unticked that name in each, the unassisted one too: it was not yet so.
    """
    corpus, passages = world.corpus, world.passages
    for word in ("agreedword", "goldword"):
        decide_name(world.lead, corpus, word, TUBERCULOSIS, lines=[line(passages[word], word)])
    decide_name(world.lead, corpus, "and", "", PERTUSSIS, source=Source.ADDED)
    alone = corpus.passages.filter(pk=passages["aloneword"].pk)
    alone.update(draw=0.9)
    unticked = [line(passage, TEXT, is_exception=True, concept=MEASLES) for passage in passages.values()]
    decide_name(None, corpus, TEXT, ASTHMA, None, source=Source.DROPPED, lines=unticked)
    decide_name(world.lead, corpus, TEXT, ASTHMA, source=Source.DROPPED, lines=unticked[:3])
    alone.update(draw=0.1)
    passages["aloneword"].reviewed_lines.update(label=UNASSISTED)


def _vote(world, rival, word, mark):
    passage, is_first = world.passages[word], rival == world.rivals[0]
    concept = MEASLES if is_first or word in ("agreedword", "goldword") else ASTHMA
    marked = {"comment": mark, "typo": mark, "flag": Flag.HISTORICAL}
    change(annotate(rival, passage, word, TUBERCULOSIS, **marked), concept=concept)
    annotate(rival, passage, f"{word}b", concept, **marked)
    annotate(rival, passage, f"{word}c", None, **marked)
    change(annotate(rival, passage, TEXT, ASTHMA, **marked), removed=True)
    theirs = passage.annotations.filter(user=rival).exclude(concept="")
    theirs.update(label=mark)
    theirs.filter(text=f"{word}b", concept=MEASLES).update(concept=DROPPED, release="0" * 64)
    actions.reject(rival, passage, 4, 4 + len(word), TUBERCULOSIS)
    if is_first or word not in ("waitword", "aloneword"):
        read(rival, passage)


def _settle(world, word, mark):
    passage = world.passages[word]
    votes, release = votes_for_curator(world.lead, passage), vocabulary.current_release()
    span = LinkedSpan(4, 4 + len(word), concepts=(MEASLES,), label=mark, release=release.digest, typo=mark)
    actions.decide(world.lead, passage, 4, votes.version_token(votes.result_at(4)), [span], comment=mark)
    added = LinkedSpan(0, 3, "The", (MEASLES,), label=mark, release=release.digest, typo=mark)
    actions.edit_gold(world.lead, passage, votes_for_curator(world.lead, passage).passage_token, [added], comment=mark)
