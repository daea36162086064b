"""A large corpus with a tenth as many annotations: the memory of import, prelink and export, and the pages' times."""

import random
import uuid
from itertools import islice

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, Expert, measure
from tests.sites import wait_for


def annotate_the_head_of_the_queue(count):
    """Runs in the site. Pairs of experts have finished the first passages, each with two annotations."""
    from django.db import transaction

    from annotator.gold.store import recompute_gold
    from annotator.models import Annotation, Passage, Reading, Revision, User

    users = list(User.objects.all())
    numbers = iter(range(1, count // 4 + 1))
    while batch := list(islice(numbers, 100)):
        with transaction.atomic():
            passages = list(Passage.objects.filter(corpus__name=CORPUS, number__in=batch))
            readings = Reading.objects.bulk_create(
                Reading(
                    corpus_id=p.corpus_id, passage=p, user=users[(p.document_id + i) % len(users)], status="finished"
                )
                for p in passages
                for i in range(2)
            )
            annotations = Annotation.objects.bulk_create(
                Annotation(
                    id=uuid.uuid4(), reading=r, passage=r.passage, user=r.user, concept="DOID:2957",
                    start=start, end=start + len(word), text=word,
                )
                for r in readings
                for word in set(r.passage.text.split()[2:4])
                for start in [r.passage.text.index(word)]
            )  # fmt: skip
            Revision.objects.bulk_create(annotation.as_revision() for annotation in annotations)
            recompute_gold([passage.pk for passage in passages])
    return Annotation.objects.count()


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        journal = campaign.write_journal(site.folder / "journal.jsonl", options.passages, sentences=1)
        measure(site, "import_corpus", CORPUS, journal)
        logins = site.call(campaign.add_experts, 8)
        print(f"{site.call(annotate_the_head_of_the_queue, options.passages // 10)} annotations", flush=True)
        measure(site, "prelink", CORPUS, "--linker", "retrieval")
        measure(site, "export_dataset", CORPUS, "--out", "dataset")
        with site.serving():
            wait_for(lambda: "Search by name is ready" in site.log.read_text())
            experts, rng = [Expert(site, *login) for login in logins], random.Random(1)
            for expert in experts * 25:
                expert.next()
                expert.send(expert.annotation())
                expert.send(expert.finishing())
            for expert in experts * 25:
                expert.open(rng.randint(1, options.passages))
        campaign.print_times(experts)


if __name__ == "__main__":
    main()
