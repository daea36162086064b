"""The team's names, as a lexicon's senses and as rules. A file of names is a set of decisions for every corpus."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from annotator import vocabulary
from annotator.checking.neighbours import MOST_NEIGHBOURS, neighbour_key
from annotator.checking.records import Judgement, Name, Rule, Scope
from annotator.checking.text_matching import is_abbreviation
from annotator.models import Flag, Source, Verdict
from annotator.models.spans import term_of
from ontology.concept import Concept
from ontology.decision_columns import DecisionColumns
from ontology.grouping import first_of_each, group_by_key
from ontology.languages import Language, printed_form
from ontology.lexicon import Lexicon, Relation, Sense
from ontology.mapping import ConceptMapper, may_be_suggested
from ontology.release import Release

FILE_KEYS = uuid.uuid5(uuid.NAMESPACE_URL, "urn:nosograph:file-of-names")
# A concept that is only narrower than the name, or related to it, is the linker's to weigh.
DECISIVE = (Relation.EXACT, Relation.BROADER, Relation.NONE)
# Shares of everyday text. "Gravel" and "piles" are everyday words, and "dropsy" is not; "the" and "of" are small ones.
EVERYDAY_WORD, SMALL_WORD = 1e-6, 2e-3


def file_rules() -> Mapping[str, Sequence[Rule]]:
    """By term, the rules that the site's files of names make under its release."""
    stamps = vocabulary.lexicon_stamps()
    release = vocabulary.active_release() if stamps else None
    return _file_rules(stamps, release) if release else {}


def sense_of(rule: Rule, printed: str) -> Sense:
    """What a rule says of its name where that is printed so."""
    judgement, scope = rule.judgement, rule.scope
    relation = Relation.BROADER if judgement.broader else Relation.EXACT
    return Sense(
        name=rule.text,
        concept=judgement.concept,
        label=rule.label,
        relation=Relation.NONE if judgement.verdict == Verdict.NONE else relation,
        flag=rule.flag_of(printed) or Flag.NONE.value,
        cues=(f"{scope.before} _ {scope.after}".strip(),) if scope.words else (),
        from_lead=True,
    )


@lru_cache(maxsize=1)
def _file_rules(stamps: vocabulary.Stamps, release: Release) -> dict[str, list[Rule]]:
    mapper, lexicon = ConceptMapper(release), vocabulary.current_lexicon()
    rules: list[Rule] = []
    senses = []
    for file, rows in vocabulary.readable_name_rows(stamps).items():
        for row in rows:
            if row.decision:
                rules += _rules_of_decision(file, row.sense, row.decision, mapper)
            elif not row.is_gold:  # how some mentions were read, in a file whose decisions say what holds for all
                name = term_of(row.sense.name), is_abbreviation(row.sense.name)
                senses.append((name, (file, row.sense)))
    for named in group_by_key(senses).values():
        rules += _rules_of_senses(named, mapper, lexicon)
    return group_by_key((rule.scope.name.term, _with_key(rule)) for rule in rules if rule.scope.name.term)


def _rules_of_decision(file: str, sense: Sense, decision: DecisionColumns, mapper: ConceptMapper) -> Iterator[Rule]:
    """An exported decision reaches what it reached where it was made."""
    concept = _concept_of(sense, mapper)
    if sense.concept and concept is None:
        return
    name = Name(term_of(sense.name), decision.source, decision.suggested)
    sizes = decision.words_before, decision.words_after
    judgement = Judgement(decision.verdict, concept.id if concept else "", decision.flags, decision.broader, *sizes)
    yield Rule(
        FILE_KEYS,
        Scope(name, _as_key(decision.before), _as_key(decision.after)),
        judgement,
        sense.name,
        concept.label if concept else "",
        mapper.release.digest,
        frozenset(decision.other_senses),
        file=file,
    )


def _rules_of_senses(rows: Sequence[tuple[str, Sense]], mapper: ConceptMapper, lexicon: Lexicon) -> list[Rule]:
    """For the rows of one name, each with its file: a rule for each cue that is a phrase, and one for the rest."""
    senses = [sense for _, sense in rows]
    shipped = [sense for sense in lexicon.senses(senses[0].name) if not sense.from_lead]
    for_the_rest = _sense_for_the_rest(senses, shipped)
    # Where the words may be no disease, as in "consumption of milk", the linker had cause to pass over them.
    is_doubtful = any(not sense.concept for sense in shipped) or _may_mean_anything(senses[0].name, lexicon.language)
    may_be_no_disease = is_doubtful and all(sense.concept for sense in senses)
    rules = []
    for file, sense in rows:
        forms = [other for other in senses if other.concept == sense.concept]
        if rule := _rule_of_sense(file, sense, forms, mapper):
            parts = filter(None, map(_neighbours_in, sense.cues))
            rules += [replace(rule, scope=Scope(rule.scope.name, *neighbours)) for neighbours in parts]
            if sense is for_the_rest:
                rules.append(_only_where_suggested(rule) if may_be_no_disease else rule)
    return list(first_of_each(rules, key=lambda rule: (rule.scope.before, rule.scope.after)))


def _may_mean_anything(name: str, language: Language) -> bool:
    """An abbreviation such as "M.D.", or everyday words such as "the rose" and "fits"."""
    if is_abbreviation(name):
        return True
    words = [word for word in printed_form(name).split() if language.frequency(word) < SMALL_WORD]
    if len(words) != 1:
        return not words
    return max(language.frequency(words[0]), language.frequency(language.fold(words[0]))) >= EVERYDAY_WORD


def _sense_for_the_rest(senses: Sequence[Sense], shipped: Sequence[Sense]) -> Sense | None:
    """The sense that holds wherever no phrase chooses another. None if only the context can tell."""
    uncued = [sense for sense in senses if not sense.cues]
    loosely_cued = [sense for sense in senses if not all(map(_neighbours_in, sense.cues))]
    usual = next(iter(uncued or loosely_cued), None)
    if usual is None or any(sense.concept != usual.concept for sense in (*uncued, *loosely_cued)):
        return None
    has_rivals = not usual.concept or any(sense.concept != usual.concept for sense in (*senses, *shipped))
    return None if usual.cues and has_rivals else usual


def _rule_of_sense(file: str, sense: Sense, forms: Sequence[Sense], mapper: ConceptMapper) -> Rule | None:
    """For every occurrence of the name. `forms` are the rows that give it this concept."""
    (mapped,) = mapper.map_lexicon(Lexicon([sense], mapper.release.language))
    concept = _concept_of(mapped, mapper)
    if mapped.relation not in DECISIVE or (sense.concept and concept is None):
        return None
    term = term_of(sense.name)
    if concept is None:  # it needn't be looked for in the text
        name, judgement = Name(term, Source.SUGGESTED, ""), Judgement(Verdict.NONE)
    else:
        name = Name(term, Source.ADDED, "")
        judgement = Judgement(Verdict.LINK, concept.id, _flags(forms, concept), mapped.relation == Relation.BROADER)
    label, release = concept.label if concept else "", mapper.release.digest
    return Rule(FILE_KEYS, Scope(name), judgement, sense.name, label, release, file=file, sources=tuple(Source.values))


def _only_where_suggested(rule: Rule) -> Rule:
    name = rule.scope.name._replace(source=Source.SUGGESTED)
    return replace(rule, scope=Scope(name), sources=(Source.SUGGESTED.value,))


def _flags(forms: Sequence[Sense], concept: Concept) -> dict[str, str]:
    """Other spellings share the rows' flag, unless today's name may be one: "lipomata" is old, and "lipoma" is not."""
    flags = {printed_form(form.name): form.flag for form in reversed(forms)}
    if len(set(flags.values())) == 1 and term_of(forms[0].name) != term_of(concept.label):
        flags[""] = forms[0].flag
    return flags


def _neighbours_in(cue: str) -> tuple[str, str] | None:
    """The words before and after the name, for a cue such as "_ of milk". None for a word that is merely near it."""
    sides = [neighbour_key(side) for side in cue.split("_")]
    if len(sides) != 2 or not any(sides) or any(len(side.split()) > MOST_NEIGHBOURS for side in sides):
        return None
    return sides[0], sides[1]


def _as_key(neighbours: str) -> str:
    """An export has them folded already, and folding a second time may alter them."""
    return neighbours if neighbours == neighbours.lower() else neighbour_key(neighbours)


def _concept_of(sense: Sense, mapper: ConceptMapper) -> Concept | None:
    concept = mapper.find_in_any_vocabulary(sense.concept, sense.label) if sense.concept else None
    return concept if concept and may_be_suggested(concept, sense.label) else None


def _with_key(rule: Rule) -> Rule:
    """The same in every process, and another as soon as the row says something else."""
    says: Iterable[object] = (rule.file, rule.scope, rule.judgement, rule.text, rule.sources, sorted(rule.other_senses))
    return replace(rule, key=uuid.uuid5(FILE_KEYS, repr(says)))
