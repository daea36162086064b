"""Making an ontology file the site's release."""

from django.conf import settings

from annotator import vocabulary
from annotator.files import durable
from annotator.gold.store import gold_rules_transaction, mark_outdated, recompute_outdated
from annotator.models import Job, OntologyRelease, Passage
from annotator.progress import Progress
from ontology.errors import InputError
from ontology.release import CONTENTS, build_release


def stage(source: str | None) -> OntologyRelease:
    """Parse a file or URL, or the default one, without changing what the site uses."""
    release = build_release(source or settings.DEFAULT_ONTOLOGY, vocabulary.releases_folder())
    durable.sync(release.folder / CONTENTS)  # before the database names it
    return OntologyRelease.objects.record(release)


def stage_default_or_starter(progress: Progress) -> OntologyRelease:
    try:
        return stage(None)
    except InputError as error:
        progress.say(f"The Disease Ontology could not be loaded. {error}")
        progress.say(
            f"The starter vocabulary stands in for it. Load the whole later with `{settings.PROGRAM} load_ontology`; "
            "annotations carry over."
        )
        return stage(str(settings.FIXTURES / "starter.obo"))


def switch_to(release: OntologyRelease, progress: Progress | None = None) -> None:
    """Annotations stay as they are. Gold is worked out again, since a release says which concepts are the same."""
    with gold_rules_transaction():
        if OntologyRelease.objects.active() != release:
            release.activate()
            mark_outdated(Passage.objects.all())
    recompute_outdated(progress)


def stage_job(job: Job, progress: Progress) -> str:
    upload = job.folder / job.arguments["file"] if "file" in job.arguments else None
    progress.show("Reading the ontology", 0)
    release = stage(str(upload) if upload else job.arguments["url"])
    if upload:
        upload.unlink()
    if release.is_active:
        return f"The site already uses this release, {release}."
    return (
        f"Read {release}: {release.concepts:,} concepts. The site does not use it yet: "
        "on the Ontology page, see what it changes and switch to it."
    )


def switch_job(job: Job, progress: Progress) -> str:
    release = OntologyRelease.objects.get(digest=job.arguments["digest"])
    switch_to(release, progress)
    return f"The site uses {release}. Curators settle the concepts that it changed under Ontology changes."


def embed(job: Job, progress: Progress) -> str:
    embeddings = vocabulary.search_in(vocabulary.release_seen(job.arguments["digest"])).embeddings
    if embeddings:
        embeddings.build(lambda done, total: progress.show("Embedding names and definitions", done, total))
        embeddings.load()  # which also keeps the lexicon's vectors, so that the server need not compute them
    return "Search by meaning is ready."
