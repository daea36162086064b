"""One of each thing that can be removed, with work on it. Each holds the word `WRONG`, which nothing else does."""

import json
from dataclasses import dataclass

from annotator.annotating import actions
from annotator.corpora.scans.files import keep_scan
from annotator.models import Assignment, Corpus, Document, Role, Run, Source
from annotator.models.questions import comment_digest
from annotator.questions.replies import answer
from annotator.removal.target import Target
from tests.builders import annotate, make_corpus, make_passages, read, suggest
from tests.commands import run
from tests.corrections import correct
from tests.pdfs import column, make_pdf
from tests.reviewing import decide_name, line

WRONG = "wrongword"
MEASLES, ASTHMA, GOUT = "DOID:8622", "DOID:2841", "DOID:13189"


def document_target(corpus, *names):
    return Target(corpus, documents=corpus.documents.filter(name__in=names))


def labels(passage, links, **fields):
    """A row of a JSON Lines file. `passage` is a stored one, or a document's name and the text of its first line."""
    name, line, text = (
        (passage[0], 1, passage[1])
        if isinstance(passage, tuple)
        else (passage.document.name, passage.line, passage.text)
    )
    entities = [
        {"start": text.index(quote), "end": text.index(quote) + len(quote), "text": quote, "concept": concept, **fields}
        for quote, concept in links.items()
    ]
    return {"document": name, "line": line, "text": text, "entities": entities}


def import_labels(corpus, path, rows, *flags):
    path.write_text("\n".join(map(json.dumps, rows)))
    run("import_annotations", corpus.name, path, *flags)
    return corpus.annotation_imports.first()


def pdf_saying(words):
    return make_pdf(column(words))


@dataclass
class Mistakes:
    corpus: Corpus
    document: Document
    scanned: Document
    run: Run
    annotation_import: object
    other_corpus: Corpus

    def targets(self):
        return [
            document_target(self.corpus, self.document.name),
            Target(self.corpus, scan_of=self.scanned),
            Target(self.corpus, run=self.run),
            Target(self.corpus, annotation_import=self.annotation_import),
            Target(self.other_corpus),
        ]


def make_mistakes(corpus, readers, curator, folder):
    """In a corpus that has one document, and a run."""
    kept = list(corpus.passages.order_by("number"))
    kept_run, scanned = corpus.runs.get(), kept[0].document
    shared_word = kept[0].text.split()[1]  # so that hints and counts of terms would give it away
    passages = _wrong_texts(corpus, readers, curator, shared_word)
    for member in corpus.memberships.filter(user__in=readers):
        Assignment.objects.create(document=passages[0].document, member=member)
    suggest(passages[0], {WRONG: ASTHMA}, kept_run, dropped={"number": GOUT})
    _review(corpus, curator, passages)
    kept_run.learned_from.add(passages[0].document)
    learned = [*kept_run.parameters.get("learned", []), {"name": WRONG, "concept": GOUT, "flag": "none", "count": 1}]
    kept_run.parameters = {**kept_run.parameters, "learned": learned}
    kept_run.save()

    scanned.scan = keep_scan(pdf_saying(f"The scan of {WRONG}"))
    scanned.save()

    wrong_run = Run.objects.create(corpus=corpus, linker="retrieval", name=f"{WRONG} run", fingerprint="f")
    for passage in kept:
        suggest(
            passage, {passage.text.split()[0]: GOUT}, wrong_run, reason=WRONG, dropped={passage.text.split()[1]: GOUT}
        )
    Corpus.objects.filter(pk=corpus.pk).update(shown_run=wrong_run)

    rows = [labels(passage, {passage.text.split()[1]: GOUT}, comment=WRONG) for passage in kept]
    rows.append(labels((f"imported {WRONG}", f"An imported {WRONG}."), {WRONG: GOUT}))
    annotation_import = import_labels(corpus, folder / f"{WRONG}.jsonl", rows, "--annotator", f"dr_{WRONG}")
    reviewer = corpus.memberships.get(user__username=f"dr_{WRONG}").user
    imported = decide_name(None, corpus, shared_word, GOUT, None, lines=[line(kept[0], shared_word)], comment=WRONG)
    corpus.term_decisions.filter(pk=imported.pk).update(user=reviewer, annotation_import=annotation_import)

    other = make_corpus(f"{WRONG} corpus")
    for user in readers:
        other.add_member(user)
    other.add_member(curator, Role.LEAD)
    _review(other, curator, _wrong_texts(other, readers, curator, shared_word))
    corpus.refresh_from_db()
    return Mistakes(corpus, passages[0].document, scanned, wrong_run, annotation_import, other)


def _review(corpus, curator, passages):
    """Decisions on a name, on a part of it, and on an added name."""
    corpus.passages.filter(pk__in=[passage.pk for passage in passages]).update(draw=0.9)
    decide_name(curator, corpus, WRONG, ASTHMA, lines=[line(passages[0], WRONG, is_exception=True)])
    decide_name(curator, corpus, WRONG, ASTHMA, None, after="and")
    decide_name(curator, corpus, f"The {WRONG}", "", GOUT, source=Source.ADDED)


def _wrong_texts(corpus, readers, curator, shared_word):
    """A passage with gold, a disputed one, and one under way with a question, its reply and a correction."""
    texts = [f"The {WRONG} and {shared_word} number {number}." for number in range(3)]
    scan = keep_scan(pdf_saying(f"{WRONG} in {corpus.pk}"))
    passages = make_passages(corpus, *texts, name=f"{WRONG}.txt", year=1850, title=WRONG, scan=scan)
    for reader, concept in zip(readers, [MEASLES, ASTHMA], strict=True):
        read(reader, passages[0], {WRONG: GOUT, shared_word: GOUT})
        read(reader, passages[1], {WRONG: concept})
        actions.reject(reader, passages[2], 0, 3, ASTHMA)
    asked = annotate(readers[0], passages[2], WRONG, GOUT, comment=f"Is it {WRONG}?")
    answer(curator, asked, comment_digest(asked.comment), f"It is {WRONG}.")
    annotate(readers[1], passages[2], "number", GOUT, comment=WRONG)
    passages[2] = correct(passages[2], passages[2].text.replace("number", "-"), curator)
    return passages
