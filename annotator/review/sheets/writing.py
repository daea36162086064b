"""A sheet's rows, from the list of names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from django.utils import timezone

from annotator.checking.records import Name, Scope
from annotator.checking.rules_in_force import rule_of
from annotator.formats.review_sheet.keys import RowKey
from annotator.formats.review_sheet.reader import MOST_ROWS
from annotator.formats.review_sheet.writer import EXAMPLES, Row, write_sheet
from annotator.models import Corpus, Flag, Source, User
from annotator.progress import Progress
from annotator.review.concordance import ConcordanceLine, concordance, example_lines
from annotator.review.names import ListedName, NameFilter, State, list_names
from annotator.review.sheets.cells import author_of, broader_under, decision_cell, flag_under, in_words
from annotator.review.sheets.known import KnownDecisions, corpus_digests, file_rule, ruling, state_digest
from ontology.grouping import batched, group_by_key

EVERY_NAME = NameFilter(states=tuple(State))
MOST_NAMES = MOST_ROWS // 2  # which leaves room for their parts, and for rows that are added
BATCH = 500  # names


class Written(NamedTuple):
    names: int
    total: int  # of those that the filter lets through


def write_names(
    user: User | None, corpus: Corpus, wanted: NameFilter, path: Path, progress: Progress, limit: int = MOST_NAMES
) -> Written:
    """The list's first names, each followed by its decided parts. The examples are recorded as help."""
    writer = _RowWriter(user, corpus)
    listed = list_names(corpus, wanted, limit=min(limit, MOST_NAMES))
    write_sheet(path, writer.rows(listed.rows, progress))
    return Written(len(listed.rows), listed.total)


def names_by_term(corpus: Corpus) -> dict[str, list[ListedName]]:
    """With the rare dropped names, which the list gives only when it is asked for dropped ones."""
    filters = EVERY_NAME, replace(EVERY_NAME, source=Source.DROPPED)
    rows = {row.name: row for wanted in filters for row in list_names(corpus, wanted, limit=None).rows}
    return group_by_key((name.term, row) for name, row in rows.items())


class _RowWriter:
    def __init__(self, user: User | None, corpus: Corpus) -> None:
        self._user, self._corpus = user, corpus
        self._written = timezone.now().strftime("%Y-%m-%dT%H:%M:%S.%f")
        self._known = KnownDecisions(corpus)
        self._names = names_by_term(corpus)

    def rows(self, names: Sequence[ListedName], progress: Progress) -> Iterator[Row]:
        for number, batch in enumerate(batched(names, BATCH)):
            progress.show("Writing names", number * BATCH, len(names))
            examples = example_lines(self._user, self._corpus, [each.name for each in batch], len(EXAMPLES))
            for listed in batch:
                yield self._row(listed, Scope(listed.name), listed.count, examples.get(listed.name, []))
                parts = {Scope(listed.name, rule.scope.before, rule.scope.after) for rule in listed.rules}
                for part in sorted(parts - {Scope(listed.name)}):
                    found = concordance(self._user, self._corpus, part, limit=len(EXAMPLES), text=listed.text)
                    yield self._row(listed, part, found.total, found.lines)

    def _row(self, listed: ListedName, scope: Scope, count: int, lines: Sequence[ConcordanceLine]) -> Row:
        name, decisions = listed.name, self._known.bearing_on(scope)
        decision = ruling(scope, listed.text, decisions)
        rule = rule_of(decision) if decision else file_rule(listed, scope)
        judgement = rule.judgement if rule else None
        key = RowKey(
            self._written,
            *corpus_digests(self._corpus),
            text=listed.text,
            source=name.source,
            suggested=name.suggested,
            before=scope.before,
            after=scope.after,
            senses=self._other_senses(name),
            known=state_digest(decisions),
            decision=decision_cell(decision, name.suggested),
            flag=flag_under(judgement, listed.text, listed.flag),
            broader=broader_under(judgement, name.suggested, listed.broader),
            passages=tuple(line.number for line in lines),
        )
        return {
            "term": listed.text,
            "concept": name.suggested,
            "label": listed.label,
            "count": count,
            "decision": key.decision,
            **dict(zip(EXAMPLES, map(_example, lines), strict=False)),
            "confidence": round(listed.confidence, 2) if name.suggested else "",
            "flag": "" if key.flag == Flag.NONE else key.flag,
            "broader": "yes" if key.broader else "",
            "before": scope.before,
            "after": scope.after,
            "source": str(name.source),
            "state": "part" if scope.words else listed.state.value,
            "in force": in_words(rule.judgement.verdict, rule.judgement.concept, rule.label) if rule else "",
            "decided by": author_of(decision) if decision else (rule.file if rule else ""),
            "corpus": self._corpus.name,
            "key": str(key),
        }

    def _other_senses(self, name: Name) -> tuple[tuple[str, str], ...]:
        others = (each.name for each in self._names.get(name.term, []) if each.name != name)
        return tuple((other.source, other.suggested) for other in others)


def _example(line: ConcordanceLine) -> str:
    place = f"{line.year}, passage {line.number}" if line.year else f"passage {line.number}"
    return " ".join(f"{line.left}[{line.text}]{line.right} ({place})".split())
