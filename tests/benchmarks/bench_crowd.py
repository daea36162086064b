"""Many experts saving and searching while a retrieval prelink runs; also the web process's start and memory."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, QUERIES, Expert
from tests.sites import wait_for

PAUSE = 2


def suggestions():
    from annotator.models import Suggestion

    return Suggestion.objects.count()


def work(expert, seconds):
    rng = random.Random(expert.account)
    time.sleep(rng.uniform(0, PAUSE))
    began = time.monotonic()
    expert.next()
    phase = rng.randrange(9)  # they don't all finish a passage in the same second
    for step in range(1, seconds // PAUSE):
        time.sleep(max(0, began + step * PAUSE - time.monotonic()))
        if (step + phase) % 9 == 0:
            expert.send(expert.finishing())
            expert.next()
        elif (step + phase) % 9 % 2:
            expert.search(f"{rng.choice(QUERIES)} {rng.choice(expert.words)[0]}")
        else:
            expert.send(expert.annotation())


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--experts", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        site.run("import_corpus", CORPUS, campaign.write_journal(site.folder / "journal.jsonl", 1500 * options.seconds))
        logins = site.call(campaign.add_experts, options.experts)
        began = time.monotonic()
        with site.serving() as server:
            print(f"answered {time.monotonic() - began:.1f} s after its start")
            if options.releases:
                wait_for(lambda: "Search by meaning is ready" in site.log.read_text(), 600)
            prelink = site.start("prelink", CORPUS, "--linker", "retrieval")
            try:
                before = wait_for(lambda: site.call(suggestions), 600)
                experts = [Expert(site, *login) for login in logins]
                with ThreadPoolExecutor(len(experts)) as pool:
                    list(pool.map(work, experts, [options.seconds] * len(experts)))
                assert prelink.poll() is None, "the prelink did not last the trial"
            finally:
                prelink.kill()
            print(f"web process: {server.memory_info().rss / 1e6:.0f} MB")
        campaign.print_times(experts)
        acknowledged = sorted(pk for expert in experts for pk in expert.acknowledged)
        assert acknowledged == sorted(site.call(campaign.saved_annotations))
        assert " ERROR " not in site.log.read_text()
        print(f"all {len(acknowledged)} annotations kept; {site.call(suggestions) - before} suggestions made meanwhile")


if __name__ == "__main__":
    main()
