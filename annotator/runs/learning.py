"""What a run learns from experts' labels, and the documents on which it must therefore not be scored."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Length

from annotator import vocabulary
from annotator.gold.store import recompute_outdated
from annotator.models import Annotation, Corpus, Document, ExportedPassage, GoldMention, Passage, Reading, Run
from annotator.models.passages import SHORTEST_DISTINCTIVE
from annotator.runs.decided_names import DECIDED_BY
from linking.detection.detected import may_be_trained
from linking.detection.spacy import last_written
from linking.options import LinkerOptions
from linking.records import LearnedName
from ontology.grouping import group_by_key
from ontology.languages import DEFAULT_LANGUAGE, load_language
from ontology.lexicon import OWN_NAME

NOT_FOR_TRAINING = ("jsonl", "csv", "xlsx", "api", "")  # the last: before exports were recorded


def learned_names(corpus: Corpus) -> tuple[tuple[LearnedName, ...], list[int]]:
    """The names, commonest first, and the ids of the documents that they come from."""
    recompute_outdated()
    gold: QuerySet[GoldMention] = GoldMention.objects.filter(passage__in=corpus.passages.gold(), unsure=False)
    gold = gold.exclude(concept="")
    rows = gold.values("first_word", "term", "concept", "flag").annotate(count=Count("pk"), name=Min("text"))
    names = [LearnedName(row["name"], row["concept"], row["flag"], row["count"]) for row in rows]
    names.sort(key=lambda name: (-name.count, name.name, name.concept, name.flag))
    # Read second: gold that arrives in between then costs a document its score, and is never scored on itself.
    return tuple(names), list(gold.values_list("passage__document", flat=True).distinct())


def learned_through_files(corpus: Corpus, options: LinkerOptions) -> set[int]:
    """The documents whose labels a linker with these options may know from the team's names or from its detector."""
    trained_at = last_written(options.detector)
    found = _known_to_a_detector(corpus, trained_at) if trained_at else set()
    return found if options.as_published else found | known_to_names_files(corpus)


def known_to_names_files(corpus: Corpus) -> set[int]:
    """The documents whose labels the site's files of names may have been made from, and so their rules too."""
    found: set[int] = set()
    stamps = vocabulary.lexicon_stamps()
    rows = vocabulary.readable_name_rows(stamps)
    for path, nanoseconds in stamps:
        names = [row.sense.name for row in rows.get(path.name, ())]
        found |= _known_to_names(corpus, names, datetime.fromtimestamp(nanoseconds / 10**9, UTC))
    return found


def known_to_reviewers(corpus: Corpus, names: Collection[str]) -> set[int]:
    """The documents in which term review may have shown one of these decided names."""
    texts = corpus.passages.visible().assisted().values_list("document", "text")
    return _documents_naming(names, texts.iterator()) if names else set()


def names_files() -> list[str]:
    """The checksums of the site's files of names, which a run keeps."""
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in vocabulary.lexicon_files()]


def texts_learned_through_files(texts: Sequence[str], options: LinkerOptions) -> set[str]:
    """Those of a gold file's texts that stand in such documents, in any of the site's corpora."""
    documents = {pk for corpus in Corpus.objects.all() for pk in learned_through_files(corpus, options)}
    wanted = {_without_spaces(text): text for text in texts}
    found = set()
    for document in sorted(documents):
        stored = list(Passage.objects.filter(document=document).order_by("line").values_list("text", flat=True))
        for text in (*stored, "".join(stored)):  # PubTator joins a title and its abstract
            if _without_spaces(text) in wanted:
                found.add(wanted[_without_spaces(text)])
    return found


def record_training_exports(run: Run) -> None:
    """Another system may have learned from all that has been exported for training."""
    exports = ExportedPassage.objects.filter(by_experts=True, use=ExportedPassage.Use.TRAINING)
    record_learned(run, _documents_in(run.corpus, exports))


def record_imported_labels(run: Run, document_ids: Collection[int]) -> None:
    """Labels that arrive after a run may be older than it, and have taught it on another site."""
    older = Reading.objects.filter(corpus=run.corpus_id).filter(_made_before(run.started_at))
    learned = _known_to_names_of(run, Passage.objects.filter(pk__in=older.values("passage")))
    if may_be_trained(run.detector):
        learned |= _known_to_a_detector(run.corpus, run.started_at)
    record_learned(run, learned.intersection(document_ids))


def record_learned(run: Run, document_ids: Iterable[int]) -> None:
    new = set(document_ids) - set(run.learned_from.values_list("pk", flat=True))
    run.learned_from.add(*new)


def _known_to_a_detector(corpus: Corpus, trained_at: datetime) -> set[int]:
    """Those whose labels had left the site, unless as a test split and otherwise only in formats not for training."""
    exports = ExportedPassage.objects.filter(by_experts=True, at__lte=trained_at)
    is_test = Q(use=ExportedPassage.Use.TEST)
    is_a_copy = Q(use=ExportedPassage.Use.UNKNOWN, format__in=NOT_FOR_TRAINING)
    held_out = _documents_in(corpus, exports.filter(is_test))
    copied = _documents_in(corpus, exports.filter(is_a_copy))
    return _documents_in(corpus, exports.exclude(is_test | is_a_copy)) | (copied - held_out)


def _documents_in(corpus: Corpus, exports: QuerySet[ExportedPassage]) -> set[int]:
    """Another corpus may have exported the same documents, under the same names or with the same passages."""
    documents = Document.objects.filter(pk__in=exports.values("passage__document"))
    found = set(documents.filter(corpus=corpus).values_list("pk", flat=True))
    names = {name.removesuffix(".txt") for name in documents.exclude(corpus=corpus).values_list("name", flat=True)}
    if names:
        found.update(
            pk for pk, name in corpus.documents.values_list("pk", "name") if name.removesuffix(".txt") in names
        )
        elsewhere = Passage.objects.filter(pk__in=exports.values("passage")).exclude(corpus=corpus)
        long_texts = elsewhere.alias(length=Length("text")).filter(length__gte=SHORTEST_DISTINCTIVE).values("text")
        found.update(corpus.passages.filter(text__in=long_texts).values_list("document", flat=True))
    return found


def _known_to_names_of(run: Run, passages: QuerySet[Passage]) -> set[int]:
    """The documents of those passages in which a name of the run's files may stand."""
    used = set(run.parameters.get("names_files", ()))
    if not used:  # a run that did not record its files shows them only in its reasons
        citing = run.suggestions.filter(reason__contains=OWN_NAME, passage__in=passages).exclude(decided_by=DECIDED_BY)
        return set(citing.values_list("passage__document", flat=True))
    if not used <= set(names_files()):  # one has changed or gone, and may have held any name
        return set(passages.values_list("document", flat=True))
    files = vocabulary.readable_name_rows(vocabulary.lexicon_stamps()).values()
    names = [row.sense.name for rows in files for row in rows]
    corrected = Annotation.objects.filter(passage__in=passages).exclude(typo="")
    corrections = corrected.values_list("passage__document", "typo")
    return _documents_naming(names, chain(passages.values_list("document", "text").iterator(), corrections))


def _known_to_names(corpus: Corpus, names: Collection[str], written: datetime) -> set[int]:
    """Those in which one of a file's names stands in a passage that was read before the file was written."""
    earlier = corpus.readings.filter(_made_before(written))
    earlier = earlier.exclude(pk__in=corpus.readings.untouched())
    texts = Passage.objects.filter(pk__in=earlier.values("passage")).values_list("document", "text")
    corrected = Annotation.objects.filter(reading__in=earlier).exclude(typo="")
    corrections = corrected.values_list("passage__document", "typo")
    return _documents_naming(names, chain(texts.iterator(), corrections.iterator()))


def _documents_naming(names: Collection[str], texts: Iterable[tuple[int, str]]) -> set[int]:
    """The documents in whose texts one of the names stands. Each text comes after its document's id."""
    fold = load_language(DEFAULT_LANGUAGE).fold
    by_first_word = group_by_key((name.split()[0], f" {name} ") for name in set(map(fold, names)) if name)
    found = set()
    for document_id, text in texts:
        if document_id not in found:
            folded = f" {fold(text)} "
            first_words = by_first_word.keys() & folded.split()
            if any(name in folded for word in first_words for name in by_first_word[word]):
                found.add(document_id)
    return found


def _made_before(moment: datetime) -> Q:
    """For readings. Nothing says when the labels of an imported file were made."""
    return Q(started_at__lte=moment) | Q(source=Reading.Source.FILE)


def _without_spaces(text: str) -> str:
    return "".join(text.split())
