"""The concept ids in a file, against the site's ontology."""

from dataclasses import dataclass
from typing import TypeVar

from annotator.formats.annotations.records import Entity
from annotator.formats.annotations.tally import Tally
from ontology.release import Release

AnyEntity = TypeVar("AnyEntity", bound=Entity)
UNKNOWN = "concept ids that the ontology lacks"


@dataclass(frozen=True, slots=True)
class Resolver:
    release: Release
    tally: Tally

    def resolved(self, entity: AnyEntity) -> AnyEntity:
        """With the ontology's own ids and label. One that names the release its expert saw stays as it is."""
        concepts = [self.release.resolve(given) for given in entity.concepts]
        for given, concept in zip(entity.concepts, concepts, strict=True):
            if concept is None:
                self.tally.keep(UNKNOWN, given)
            elif concept.id != given and not entity.release:
                self.tally.changed["alternative ids, replaced by the concept's own"] += 1
        if entity.release:
            return entity
        ids = dict.fromkeys(c.id if c else given for given, c in zip(entity.concepts, concepts, strict=True))
        # In MEDIC one OMIM number can be an alternative id of several concepts, and any of them is right.
        replaced = (given for given in entity.concepts if given not in self.release)
        ids |= dict.fromkeys(owner.id for given in replaced for owner in self.release.absorbing(given))
        known = {"label": concepts[0].label, "release": self.release.digest} if concepts and concepts[0] else {}
        return entity.model_copy(update={"concepts": tuple(ids), **known})
