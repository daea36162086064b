"""The time to remove, restore and purge a document, a run and the whole of a large corpus."""

from tests.benchmarks import campaign
from tests.benchmarks.bench_scale import annotate_the_head_of_the_queue
from tests.benchmarks.campaign import CORPUS, measure


def suggest_everywhere():
    """Runs in the site. A run with one suggestion for each passage."""
    from annotator.models import Corpus, Coverage, Suggestion

    corpus = Corpus.objects.get(name=CORPUS)
    run, ids = corpus.runs.create(linker="retrieval"), list(corpus.passages.values_list("pk", flat=True))
    span = {"start": 0, "end": 4, "text": "Case", "concept": "DOID:2957", "confidence": 0.9}
    Coverage.objects.bulk_create(Coverage(run=run, passage_id=pk) for pk in ids)
    Suggestion.objects.bulk_create(Suggestion(run=run, passage_id=pk, **span) for pk in ids)
    return run.pk


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        journal = site.folder / "journal.jsonl"
        campaign.write_journal(journal, options.passages, sentences=1, per_document=options.passages // 10)
        measure(site, "import_corpus", CORPUS, journal)
        site.call(campaign.add_experts, 8)
        print(f"{site.call(annotate_the_head_of_the_queue, options.passages // 10)} annotations", flush=True)
        parts = [["--document", "BMJ_1900_art000000.txt"], ["--run", str(site.call(suggest_everywhere))], []]
        for part in parts:
            for action in ("--yes", "--restore"):
                measure(site, "remove", CORPUS, *part, action)
        for part in parts:
            measure(site, "remove", CORPUS, *part, "--purge", "--yes")


if __name__ == "__main__":
    main()
