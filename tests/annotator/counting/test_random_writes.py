"""After any writes in any order, and however far the indexes had got between them, the counts are the live ones."""

import random
import re
from contextlib import suppress

import pytest

from annotator.annotating import actions
from annotator.checking import index, index_steps
from annotator.checking.records import Line
from annotator.corpora.settings import set_excluded
from annotator.counting.link_index import steps
from annotator.counting.records import Tier
from annotator.models import Corpus, LinkForm, ReviewedLine, Source, Verdict
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from annotator.runs.shown import choose_run, replace_earlier_runs
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction
from ontology.errors import InputError
from tests.annotator.counting.expected_links import FEVER, LUNG, MEASLES, assert_is_exact
from tests.builders import make_passages, read
from tests.reviewing import RIGHT, decide_name

# Few words, whose names nest and cross, so that decisions meet.
WORDS = ["scarlet fever", "Fever", "fever", "lung fever", "fever rash", "phthisis", "of", "lung", "RASH"]
NAMES = {"fever": FEVER, "scarlet fever": MEASLES, "fever rash": MEASLES, "phthisis": LUNG, "rash": FEVER}
CONCEPTS = [LUNG, MEASLES, FEVER]


class Walk:
    def __init__(self, seed, corpus, curator, expert, write_names):
        self.rng, self._corpus_id, self._write_names = random.Random(seed), corpus.pk, write_names
        self.curator, self.expert, self.removals = curator, expert, []

    @property
    def corpus(self):
        return Corpus.objects.get(pk=self._corpus_id)

    def any(self, rows):
        """Raises `IndexError` if there are none."""
        return self.rng.choice(list(rows.order_by("pk")))

    def text(self):
        return " ".join(self.rng.choices(WORDS, k=6)) + "."

    def cover(self, run, passages, hold=False):
        for passage in passages:
            kept, dropped = [], []
            for name, usual in NAMES.items():
                for match in re.finditer(name, passage.text, re.IGNORECASE):
                    for concept in sorted({usual, self.rng.choice([usual] * 8 + CONCEPTS)}):
                        flag = self.rng.choice(["none", "none", "historical"])
                        link = Prediction(*match.span(), match[0], (concept,), "label", flag=flag, confidence=0.7)
                        self.rng.choice([kept, kept, kept, dropped, []]).append(link)
            store_suggestions(run, [LinkedPassage(passage.pk, tuple(kept), dropped=tuple(dropped))], hold=hold)

    def import_document(self):
        name = f"{self.rng.random()}.txt"
        passages = make_passages(self.corpus, *(self.text() for _ in range(3)), name=name)
        run = self.corpus.runs.first() or self.corpus.runs.create(linker="retrieval")
        self.cover(run, passages[: self.rng.choice([2, 3, 3])])

    def run_again(self):
        run, hold = self.corpus.runs.create(linker="retrieval"), self.rng.random() < 0.5
        self.cover(run, [each for each in self.corpus.passages.order_by("pk") if self.rng.random() < 0.8], hold)
        if self.rng.random() < 0.5:
            replace_earlier_runs(run, self.corpus.passages.all())

    def choose_run(self):
        choose_run(self.corpus, self.rng.choice([None, self.any(self.corpus.runs)]), self.rng.random() < 0.7)

    def decide(self):
        rng, name = self.rng, self.rng.choice([*NAMES, "fever", "lung"])
        source = rng.choice([Source.SUGGESTED] * 3 + [Source.DROPPED, Source.ADDED]) if name in NAMES else Source.ADDED
        suggested = "" if source == Source.ADDED else NAMES[name]
        concept = rng.choice([RIGHT, RIGHT, RIGHT, None, "", *CONCEPTS])
        more = rng.choice([{}, {}, {}, {"before": "lung"}, {"after": "of"}, {"before": "of", "after": "rash"}])
        if concept is not None:
            more |= rng.choice([{}, {}, {"flags": {"": "obsolete"}}, {"words_before": 1}, {"words_after": -1}])
        elif rng.random() < 0.3:
            more["verdict"] = Verdict.OPEN
        lines = [
            Line(passage.pk, *match.span(), match[0], is_exception, rng.choice(["", LUNG]) if is_exception else "")
            for passage in self.corpus.passages.included().assisted().order_by("pk")
            for match in re.finditer(name, passage.text, re.IGNORECASE)
            if rng.random() < 0.15
            for is_exception in [rng.random() < 0.4]
        ]
        user, settles = rng.choice([(None, False), (self.curator, False), (None, True)])
        decide_name(user, self.corpus, name, suggested, concept, source=source, lines=lines, settles=settles, **more)

    def withdraw(self):
        decision = self.any(self.corpus.term_decisions)
        (actions.restore_term_decision if decision.withdrawn_at else actions.withdraw_term_decision)(None, decision)

    def lose_line(self):
        self.any(ReviewedLine.objects).delete()

    def write_names(self):
        rows = [
            f"rash,{LUNG},",
            f"fever,{MEASLES},lung _",
            f"phthisis,{FEVER},",
            f"lung,{LUNG},",
            f"scarlet fever,{FEVER},",
        ]
        self._write_names("\n".join(["name,concept,cues", *self.rng.sample(rows, self.rng.randrange(3))]))

    def replace_concept(self):
        old, new = self.rng.sample(CONCEPTS, 2)
        settlements = self.rng.choice([{}, {old: {"concept": new, "label": "new", "release": ""}}])
        Corpus.objects.filter(pk=self._corpus_id).update(settlements=settlements)

    def change_settings(self):
        choices = {"unassisted_share": [0, 0.3, 0.6], "namespaces": [[], ["DOID"]], "suggestions": ["on", "never"]}
        setting = self.rng.choice(list(choices))
        Corpus.objects.filter(pk=self._corpus_id).update(**{setting: self.rng.choice(choices[setting])})

    def exclude(self):
        passage = self.any(self.corpus.passages)
        set_excluded(self.corpus, self.corpus.passages.filter(pk=passage.pk), not passage.is_excluded)

    def correct(self):
        passage = self.any(self.corpus.passages)
        actions.correct_passage(None, passage, self.rng.choice(["Lung ", "The "]) + passage.text)

    def remove(self):
        if self.removals and self.rng.random() < 0.6:
            restore(self.removals.pop())
        else:
            documents = self.corpus.documents.filter(pk=self.any(self.corpus.documents).pk)
            part = {"documents": documents} if self.rng.random() < 0.7 else {"run": self.any(self.corpus.runs)}
            self.removals.append(remove(Target(self.corpus, **part), None))

    def read(self):
        passage = self.any(self.corpus.passages.included().filter(readings=None))
        for user in self.rng.choice([[self.expert], [self.curator], *[[self.expert, self.curator]] * 2]):
            read(user, passage, {passage.text.split()[0]: LUNG})

    def step(self):
        others = [self.import_document, self.run_again, self.choose_run, self.lose_line, self.write_names]
        others += [self.replace_concept, self.change_settings, self.exclude, self.correct, self.remove, self.read]
        write = self.rng.choice([self.decide] * 9 + [self.withdraw] * 3 + others)
        for _ in range(10):
            with suppress(InputError, IndexError):  # it was refused, or there was nothing to do it to
                write()
                break
        if self.rng.random() < 0.3:
            index.refresh(self.corpus)
        steps.LinkSteps(self._corpus_id, steps.STEP).take(self.rng.choice([0, 0, 2, 8]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_counts_are_exact(seed, corpus, curator, expert, write_names, monkeypatch):
    for module in (steps, index_steps):
        monkeypatch.setattr(module, "STEP", 5)
    walk = Walk(seed, corpus, curator, expert, write_names)
    for _ in range(3):
        walk.import_document()
        walk.read()
    for _ in range(25):
        for _ in range(walk.rng.choice([1, 1, 3])):
            walk.step()
        viewer = walk.rng.choice([None, curator, expert])
        assert_is_exact(corpus, viewer, walk.rng.choice([Tier.CHECKED] * 4 + [Tier.SUGGESTED, Tier.GOLD]))
    assert_is_exact(corpus)
    assert not LinkForm.objects.filter(storedlink=None).exists()
