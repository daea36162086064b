"""The concept ids in a file, against the site's ontology."""

from dataclasses import dataclass, replace
from typing import TypeVar

from annotator.formats.report import Report
from linking.spans import LinkedSpan
from ontology.release import Release

AnySpan = TypeVar("AnySpan", bound=LinkedSpan)


@dataclass(frozen=True, slots=True)
class ConceptResolver:
    release: Release
    report: Report

    def resolved(self, span: AnySpan) -> AnySpan:
        """With the ontology's own ids and label. One that names the release its expert saw stays as it is."""
        ids = []
        for given in span.concepts:
            concept = self.release.resolve(given)
            ids.append(concept.id if concept else given)
            if concept is None:
                self.report.keep("concept ids that the ontology lacks", given)
            elif concept.id != given and not span.release:
                self.report.changed["alternative ids, replaced by the concept's own"] += 1
        if span.release or not ids:
            return span
        # In MEDIC one OMIM number can be an alternative id of several concepts, and any of them is right.
        for given in span.concepts:
            if given not in self.release:
                ids += [owner.id for owner in self.release.merged_into(given)]
        concepts = tuple(dict.fromkeys(ids))
        if first := self.release.resolve(span.concept):
            return replace(span, concepts=concepts, label=first.label, release=self.release.digest)
        return span if concepts == span.concepts else replace(span, concepts=concepts)
