"""What the ontologies ask of those who publish their concepts."""

from collections.abc import Collection

from annotator.formats.annotations.header import Header, ReleaseRecord

HPO = "HP"  # its namespace


def hpo_acknowledgement(header: Header, digests: Collection[str]) -> str:
    """The statement, version and citation that HPO's licence asks for. `digests` are the releases that were used."""
    releases = (release_of(header, digest) for digest in digests)
    versions = "; ".join(sorted({_hpo_version(release) for release in releases}))
    return (
        f"This dataset uses the Human Phenotype Ontology ({versions}), by the Human Phenotype Ontology Consortium. "
        "Find out more at http://www.human-phenotype-ontology.org and cite Gargano MA et al., The Human Phenotype "
        "Ontology in 2024: phenotypes around the world, Nucleic Acids Research 52, D1333, doi:10.1093/nar/gkad1005."
    )


def release_of(header: Header, digest: str) -> ReleaseRecord | None:
    """None for a release that the site never had, as with imported annotations."""
    return next((release for release in header.releases if release.digest == digest), None)


def short_name(release: ReleaseRecord) -> str:
    """An ontology may call itself "doid", "doid.obo" or "http://purl.obolibrary.org/obo/doid/doid-merged.owl"."""
    return release.name.rpartition("/obo/")[2].partition("/")[0].partition(".")[0].lower()


def _hpo_version(release: ReleaseRecord | None) -> str:
    """An ontology that imports HPO's concepts does not say from which version."""
    if release is None:
        return "version not known"
    if short_name(release) == "hp":
        return f"version {release.version or 'not known'}"
    return f"as included in {release.name} {release.version}".strip()
