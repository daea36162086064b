"""The checked tier's full F1 after a simulated reviewer has decided the first names of the list from a gold file.

It is a simulation: the reviewer never errs, and shares the conventions of the gold on which it is scored.

It takes the names in the list's order, and looks at the gold of the lines on each one's first screen, and of no others.
It adds no name from a search of the text. Each step may do what the steps before it may:

- one decision: the answer that most of those lines have, which is a concept, or "not a disease" for a line whose very
  span gold does not mark with a concept of the ontology. A tie goes to a link;
- unticking: it unticks the lines of that screen that have another answer, and gives each its concept, if any;
- parts and spans: an answer may leave words out of the span. For a line whose span in gold takes in neighbours, it
  first opens the part with those neighbours, and decides that from its own first screen.
"""

import json
from collections import Counter
from pathlib import Path

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS

STEPS = ("one decision", "unticking", "parts and spans")
AHEAD = 20  # names that are taken from the list at a time
MOST_LEFT_OUT = 5  # words, at either end of a span
RESULT = (
    "  {step}, {names} names: full F1 {full_f1:.3f} (precision {precision:.3f}, recall {recall:.3f}) on {gold} "
    "mentions in {passages} passages; {decisions} decisions on {lines} lines, {unticked} unticked"
)


class Reviewer:
    """Runs in the site. `gold` has each passage's mentions by its id."""

    def __init__(self, corpus, gold, scope, step):
        from annotator import vocabulary
        from annotator.models import Role, User

        self.corpus, self.gold, self.scoring, self.release = corpus, gold, scope, vocabulary.current_release()
        self.unticks, self.resizes = (STEPS.index(step) >= number for number in (1, 2))
        self.texts = dict(corpus.passages.values_list("pk", "text"))
        self.user = User.objects.create_user("simulated reviewer")
        corpus.add_member(self.user, Role.CURATOR)
        self.effort = Counter(decisions=0, lines=0, unticked=0)

    def review(self, row):
        from annotator.checking.records import Scope

        whole = Scope(row.name)
        parts = (self._part_for(whole, line) for line in self._first_screen(whole)) if self.resizes else ()
        for scope in [*sorted(set(parts) - {whole}, key=lambda part: (-part.words, part)), whole]:
            if lines := self._first_screen(scope):
                self._decide(scope, row.text, lines)

    def _first_screen(self, scope):
        from annotator.review.concordance import concordance

        return concordance(self.user, self.corpus, scope).lines

    def _decide(self, scope, text, lines):
        from annotator.annotating.actions import decide_term
        from annotator.checking.records import Line

        answers = [self._answer(scope, line) for line in lines]
        votes = Counter(answers)
        chosen = max(votes, key=lambda answer: (votes[answer], bool(answer.concept)))
        seen = []
        for line, answer in zip(lines, answers, strict=True):
            own_concept = "" if answer.words_before or answer.words_after else answer.concept
            is_unticked = self.unticks and answer != chosen and bool(chosen.concept or own_concept)
            seen.append(Line(line.passage, line.start, line.end, line.text, is_unticked, own_concept * is_unticked))
        decide_term(self.user, self.corpus, scope, text, chosen, release=self.release, lines=seen)
        self.effort.update(decisions=1, lines=len(seen), unticked=sum(line.is_exception for line in seen))

    def _answer(self, scope, line):
        """The judgement on this scope that would make the line right."""
        from annotator.checking.records import Judgement
        from annotator.models import Verdict

        concept, before, after = self._in_gold(scope.name, line)
        if not concept or before > len(scope.before.split()) or after > len(scope.after.split()):
            return Judgement(Verdict.NONE)
        return Judgement(Verdict.LINK, concept, words_before=before, words_after=after)

    def _part_for(self, whole, line):
        _, before, after = self._in_gold(whole.name, line)
        return whole._replace(
            before=" ".join(line.before.split()[-before:]) if before > 0 else "",
            after=" ".join(line.after.split()[:after]) if after > 0 else "",
        )

    def _in_gold(self, name, line):
        """Its concept, or none, and by how many words the span must grow at each end."""
        from annotator.checking.neighbours import resized

        sizes = [(0, 0)]
        if self.resizes:
            befores, afters = (range(-MOST_LEFT_OUT, len(words.split()) + 1) for words in (line.before, line.after))
            sizes = sorted(((b, a) for b in befores for a in afters), key=lambda size: abs(size[0]) + abs(size[1]))
        mentions = {mention.offsets: mention for mention in self.gold[line.passage]}
        for before, after in sizes:
            if mention := mentions.get(resized(self.texts[line.passage], line.start, line.end, before, after)):
                known = [concept for concept in mention.concepts if self.release.resolve(concept)]
                is_right = self.scoring.canonical(name.suggested) in self.scoring.canonical_ids(mention.concepts)
                return name.suggested if is_right else next(iter(known), ""), before, after
        return "", 0, 0


def simulate(gold_file, share, step, stops):
    """Runs in the site, and leaves it as it was. The figures and the effort after each number of names in `stops`."""
    from django.db import transaction

    from annotator import vocabulary
    from annotator.checking import index
    from annotator.checking.links import Checker
    from annotator.formats.annotations.gold import read_gold
    from annotator.metrics.checked import as_prediction
    from annotator.models import Corpus
    from annotator.review.names import NameFilter, list_names
    from linking.scope import ScoringScope
    from linking.scoring import count_outcomes, is_required

    corpus = Corpus.objects.get(name=CORPUS)
    corpus.unassisted_share = share
    corpus.save(update_fields=["unassisted_share"])
    index.refresh(corpus)
    scope, namespaces = ScoringScope(vocabulary.current_release()), corpus.runs.get().namespaces
    by_text = {passage.text: passage.mentions for passage in read_gold(Path(gold_file))}
    passages = list(corpus.passages.included().select_related("corpus"))
    labels = {passage.pk: by_text[passage.text] for passage in passages}
    assert len(labels) == len(by_text)
    shown = {each.pk: scope.gold(labels[each.pk], namespaces) for each in passages if not each.is_unassisted}
    scored = {passage.pk: passage.text for passage in passages if passage.is_unassisted or not share}

    def figures():
        links = Checker(corpus).links_in(scored)
        counts = count_outcomes(
            outcome
            for pk in scored
            for outcome in scope.outcomes(labels[pk], map(as_prediction, links[pk]), namespaces)
        )
        return {name: getattr(counts, name) for name in ("full_f1", "precision", "recall", "gold")}

    rows, done = [], 0
    with transaction.atomic():
        reviewer = Reviewer(corpus, {pk: list(filter(is_required, each)) for pk, each in shown.items()}, scope, step)
        for stop in stops:
            while done < stop and (waiting := list_names(corpus, NameFilter(), limit=min(AHEAD, stop - done)).rows):
                for row in waiting:
                    reviewer.review(row)
                done += len(waiting)
            rows.append({"names": done, "passages": len(scored), **figures(), **reviewer.effort})
        transaction.set_rollback(True)
    return rows


def write_texts(gold_file, path):
    """Runs in the site. Returns the default unassisted share."""
    from annotator.formats.annotations.gold import read_gold
    from annotator.models import Corpus

    rows = [{"title": f"{each.document}_line_1", "text": each.text} for each in read_gold(Path(gold_file))]
    Path(path).write_text("\n".join(map(json.dumps, rows)))
    return Corpus().unassisted_share


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("gold", type=lambda text: str(Path(text).resolve()), help="PubTator, gzipped or not")
    parser.add_argument("--names", type=int, nargs="+", default=[0, 100, 300])
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        texts = site.folder / "texts.jsonl"
        default_share = site.call(write_texts, options.gold, str(texts))
        site.run("import_corpus", CORPUS, texts)
        site.run("prelink", CORPUS, "--linker", "retrieval")
        for share in (0, default_share):
            where = "the unassisted passages, which review never shows" if share else "the passages that were reviewed"
            print(f"Simulation with an unassisted share of {share}, scored on {where}", flush=True)
            for step in STEPS:
                for row in site.call(simulate, options.gold, share, step, sorted(options.names)):
                    print(RESULT.format(step=step, **row), flush=True)


if __name__ == "__main__":
    main()
