"""Term review on a million invented suggestions: whole requests to a running server, and saves made meanwhile."""

import statistics
import threading
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, Expert
from tests.benchmarks.invented_archive import COMMONEST, CONCEPT, fill, set_decisions
from tests.sites import Site, wait_for

FILTERS = {
    "words": {"q": "ba"},
    "concept": {"concept": "DOID:4"},  # "disease", which has the most narrower concepts
    "flag": {"flag": "historical"},
    "language": {"language": "en"},
    "ten years": {"since": 1890, "until": 1899},
    "all years": {"since": 1860},
    "all years, any state": {"since": 1860, "state": "all"},
    "every filter": {"q": "ba", "concept": "DOID:4", "flag": "none", "language": "en", "since": 1870},
    "state": {"state": "decided"},
    "source": {"found": "dropped"},
    "page 200": {"page": 200},
}


def add_people():
    """Runs in the site. The logins of a reviewer and an annotator."""
    from annotator.models import Membership

    logins = campaign.add_experts(2)
    Membership.objects.filter(corpus=logins[0][2]).update(may_review=True)
    return logins


def change_a_passage(how):
    """Runs in the site. The passage has the commonest name."""
    from annotator.annotating import actions
    from annotator.corpora.settings import set_excluded
    from annotator.models import Corpus

    corpus = Corpus.objects.get(name=CORPUS)
    passage = corpus.passages.included().filter(text__contains=COMMONEST).order_by("number").first()
    if how == "exclusion":
        set_excluded(corpus, corpus.passages.filter(pk=passage.pk), True)
    else:
        actions.correct_passage(None, passage, f"So {passage.text}")


def wait_for_index():
    """Runs in the site, and leaves the work to the server's job."""
    from annotator.checking import index
    from annotator.models import Corpus

    while not (preparation := index.prepare(Corpus.objects.get(name=CORPUS))).is_complete:
        assert not preparation.problem, preparation.problem
        time.sleep(2)


class Reviewer(Expert):
    """Also notes the processor time that the server spends meanwhile, which a busy machine changes less."""

    def __init__(self, site, server, account, session, corpus):
        super().__init__(site, account, session, corpus)
        self.server, self.corpus, self.review = server, corpus, f"/corpora/{corpus}/review"
        self.name = {"term": COMMONEST, "source": "suggested", "suggested": CONCEPT}
        self.processor_times = defaultdict(list)

    def request(self, kind, method, path, **options):
        before = sum(self.server.cpu_times()[:2])
        response = super().request(kind, method, path, **options)
        self.processor_times[kind].append(1000 * (sum(self.server.cpu_times()[:2]) - before))
        return response

    def list(self, when, **narrowing):
        assert "morb " in self.request(f"list, {when}", "GET", f"{self.review}/", params=narrowing).text

    def next_names(self, when):
        assert self.request(f"next names, {when}", "GET", f"{self.review}/names/next/").json()["names"]

    def concordance(self, when, **part):
        found = self.request(f"concordance, {when}", "GET", f"{self.review}/names/lines/", params=self.name | part)
        assert found.json()["lines"]
        return found.json()

    def decide(self, after, lines):
        """Returns the state with which it is taken back."""
        state = {"id": str(uuid.uuid4()), "withdrawn": False, "text": COMMONEST, "after": after, **self.name}
        self.post("decision", state | {"verdict": "link", "concept": CONCEPT, "lines": lines})
        return {"id": state["id"], "withdrawn": True}

    def post(self, kind, state):
        change = {"id": str(uuid.uuid4()), "kind": "term", "corpus": self.corpus, "state": state, "before": {}}
        answer = self.request(kind, "POST", "/changes/", json={"account": self.account, "changes": [change]}).json()
        assert answer["results"][0]["outcome"] == "saved", answer

    def print_times(self):
        for kind, times in self.times.items():
            processor = f"processor at most {max(self.processor_times[kind]):.0f} ms"
            print(f"{kind}: slowest of {len(times)} {max(times):.0f} ms, {processor}", flush=True)


@contextmanager
def saving(expert, when):
    """An expert annotates all the while."""
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.1):
            if not expert.words:
                expert.next()
            expert.send(expert.annotation())

    expert.next()
    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
    times = expert.times.pop("save")
    print(f"{len(times)} saves {when}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


@contextmanager
def restarted(site, logins):
    """A reviewer and an annotator, once the server has built its search."""
    site.log.write_text("")
    with site.serving() as server:
        wait_for(lambda: "Search by name is ready" in site.log.read_text())
        reviewer = Reviewer(site, server, *logins[0])
        yield reviewer, Expert(site, *logins[1])
        reviewer.print_times()


def decide_and_undo(reviewer, when):
    lines = [line | {"is_exception": False} for line in reviewer.concordance(f"again{when}")["lines"]]
    for kind, after, seen in (("a decision", "", lines), ("a split", "the", [])):
        for look in (reviewer.list, reviewer.concordance):
            taking_back = reviewer.decide(after, seen)
            look(f"after {kind}{when}")
            reviewer.post("undo", taking_back)
            reviewer.next_names(f"after an undo{when}")


def review(site, logins):
    with restarted(site, logins) as (reviewer, _):
        reviewer.concordance("first after a restart")
    with restarted(site, logins) as (reviewer, expert):
        reviewer.list("first after a restart")
        reviewer.list("again")
        for name, narrowing in FILTERS.items():
            reviewer.list(f"first by {name}", **narrowing)
        decide_and_undo(reviewer, "")
        reviewer.concordance("of a part", after="the")
        for how in ("exclusion", "correction"):
            for look in (reviewer.list, reviewer.concordance):
                site.call(change_a_passage, how)
                look(f"after one {how}")
        with saving(expert, "with nothing else going on"):
            time.sleep(2)
        with saving(expert, "during decisions"):
            decide_and_undo(reviewer, ", beside saves")


def build(site, suggestions):
    site.call(fill, suggestions)
    with restarted(site, site.call(add_people)) as (_, expert):
        began = time.monotonic()
        with saving(expert, "while the index is built"):
            site.call(wait_for_index)
        print(f"building the index: {time.monotonic() - began:.0f} s", flush=True)


@contextmanager
def large_site(options):
    if options.site is None:
        with campaign.scratch_site(options) as site:
            build(site, options.suggestions)
            yield site
        return
    site = Site(options.site.resolve(), NOSOGRAPH_ONTOLOGY=options.ontology)
    if not site.data.exists():
        site.run("setup", "--no-demo")
        build(site, options.suggestions)
    yield site


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--suggestions", type=int, default=1_000_000)
    parser.add_argument("--decisions", type=int, nargs="+", default=[300, 10_000], help="a trial with each number")
    parser.add_argument("--site", type=Path, help="a folder in which the site is kept, on SQLite, for the next trial")
    options = parser.parse_args()
    if options.site and (options.postgres or options.releases):
        parser.error("--site goes with neither --postgres nor --releases")
    with large_site(options) as site:
        logins = site.call(add_people)
        for count in options.decisions:
            print(f"With {count:,} decisions", flush=True)
            site.call(set_decisions, count)
            review(site, logins)


if __name__ == "__main__":
    main()
