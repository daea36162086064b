"""Term review on a million invented suggestions: the list, a concordance, a decision, and saves made meanwhile."""

import random
import threading
import time
import uuid
from contextlib import contextmanager
from itertools import accumulate

from ontology.grouping import batched
from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, SAMPLE, Expert
from tests.sites import wait_for

CONCEPT, COMMONEST = "DOID:2957", "consumption"
NAMES_A_PASSAGE, PASSAGES_A_DOCUMENT = 4, 50
# Real period texts have 2,902 names in 12,447 suggestions. Names are taken to grow with this power of the suggestions.
GROWTH = 0.7
WORDS = [word for word in SAMPLE.split() if word.isalpha() and word != COMMONEST]


def invented_name(rank):
    """It is its own term."""
    return "morb " + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(rank))


def name_count(suggestions):
    return round(2902 * (suggestions / 12447) ** GROWTH)


def insert(model, rows):
    """Each row is a dictionary by column. With `bulk_create`, filling the site would take most of the trial's time."""
    from django.db import connection

    fields = [field for field in model._meta.concrete_fields if not field.primary_key or "id" in rows[0]]
    defaults = {field.column: field.get_db_prep_save(field.get_default(), connection) for field in fields}
    columns, values = ", ".join(f'"{column}"' for column in defaults), ", ".join(["%s"] * len(defaults))
    statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({values})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, [tuple((defaults | row).values()) for row in rows])


def invented_passage(rng, names):
    """Its text, and a span for each name."""
    text, spans = "", []
    for name in names:
        text += " ".join(rng.choices(WORDS, k=8)) + " "
        printed = name.capitalize() if rng.random() < 0.2 else name
        spans.append({"start": len(text), "end": len(text) + len(name), "text": printed, "term": name})
        text += f"{printed} "
    return f"{text}again.", spans


def fill(suggestions):
    """Runs in the site. A twentieth are one name, and the others follow Zipf's law. None is unassisted.

    Each passage also has a dropped candidate.
    """
    from django.db import transaction

    from annotator.models import Corpus, Coverage, Document, DroppedCandidate, Passage, Suggestion

    corpus, rng = Corpus.objects.get_or_create_named(CORPUS, unassisted_share=0), random.Random(1)
    run = corpus.runs.create(linker="retrieval")
    names = [invented_name(rank) for rank in range(name_count(suggestions))]
    weights = list(accumulate(1 / (rank + 2) for rank in range(len(names))))
    documents = Document.objects.bulk_create(
        Document(corpus=corpus, name=f"{n}.txt", year=1860 + n % 70, language="en" if n % 9 else "sv", is_visible=True)
        for n in range(suggestions // NAMES_A_PASSAGE // PASSAGES_A_DOCUMENT)
    )
    for numbers in batched(range(1, len(documents) * PASSAGES_A_DOCUMENT + 1), 10_000):
        rows = {Passage: [], Coverage: [], Suggestion: [], DroppedCandidate: []}
        for number in numbers:
            document, line = divmod(number - 1, PASSAGES_A_DOCUMENT)
            chosen = rng.choices(names, cum_weights=weights, k=NAMES_A_PASSAGE + 1)
            chosen[1] = COMMONEST if number % 5 == 0 else chosen[1]
            text, (dropped, *suggested) = invented_passage(rng, chosen)
            place = {"corpus_id": corpus.pk, "document_id": documents[document].pk, "line": line + 1, "number": number}
            rows[Passage].append({"id": number, "text": text, "draw": rng.random(), **place})
            of_run = {"run_id": run.pk, "passage_id": number}
            rows[Coverage].append(of_run | {"is_of_earlier_text": False})
            link = of_run | {"concept": CONCEPT}
            rows[Suggestion] += [link | span | {"confidence": rng.uniform(0.5, 1)} for span in suggested]
            rows[DroppedCandidate].append(link | dropped | {"confidence": rng.random() / 3})
        with transaction.atomic():
            for model, values in rows.items():
                insert(model, values)


def add_decisions(count, account):
    """Runs in the site. Someone becomes a reviewer, who has decided the commonest invented names and split thirty."""
    from annotator.models import Corpus, TermDecision, User

    corpus = Corpus.objects.get(name=CORPUS)
    user = next(user for user in User.objects.all() if user.pseudonym == account)
    corpus.memberships.filter(user=user).update(may_review=True)
    same = {"corpus": corpus, "user": user, "suggested": CONCEPT, "verdict": "link", "concept": CONCEPT}
    same["other_senses"] = [["dropped", CONCEPT]]
    TermDecision.objects.bulk_create(
        TermDecision(text=invented_name(rank), after="of" if rank < 30 else "", **same) for rank in range(count)
    )


class Reviewer(Expert):
    def __init__(self, site, account, session, corpus):
        super().__init__(site, account, session, corpus)
        self.corpus, self.review = corpus, f"/corpora/{corpus}/review"
        self.name = {"term": COMMONEST, "source": "suggested", "suggested": CONCEPT}

    def list(self, kind, **narrowing):
        assert "morb " in self.request(kind, "GET", f"{self.review}/", params=narrowing).text

    def concordance(self, kind):
        return self.request(kind, "GET", f"{self.review}/names/lines/", params=self.name).json()

    def decide(self, after):
        """Returns the state with which it is taken back."""
        lines = self.concordance("concordance, before a decision")["lines"]
        state = {"id": str(uuid.uuid4()), "withdrawn": False, "text": COMMONEST, "after": after, **self.name}
        state |= {"verdict": "link", "concept": CONCEPT}
        state["lines"] = [] if after else [line | {"is_exception": False} for line in lines]
        self.post("decision", state)
        return {"id": state["id"], "withdrawn": True}

    def post(self, kind, state):
        change = {"id": str(uuid.uuid4()), "kind": "term", "corpus": self.corpus, "state": state, "before": {}}
        answer = self.request(kind, "POST", "/changes/", json={"account": self.account, "changes": [change]}).json()
        assert answer["results"][0]["outcome"] == "saved", answer


@contextmanager
def saving(expert, when):
    """An expert annotates all the while."""
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.1):
            if not expert.words:
                expert.next()
            expert.send(expert.annotation())

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
    times = expert.times[f"save, {when}"] = expert.times.pop("save")
    print(f"slowest save, {when}: {max(times):.0f} ms", flush=True)


def wait_for_index():
    """Runs in the site."""
    from annotator.checking import index
    from annotator.models import Corpus

    while not (preparation := index.prepare(Corpus.objects.get(name=CORPUS))).is_complete:
        assert not preparation.problem, preparation.problem
        time.sleep(2)


def review(reviewer, expert):
    for first_time in (lambda: reviewer.list("first"), lambda: reviewer.concordance("first")):
        first_time()
    print("the server's first list and concordance: {:.0f} and {:.0f} ms".format(*reviewer.times.pop("first")))
    with saving(expert, "with nothing else going on"):
        time.sleep(5)
    with saving(expert, "during decisions"):
        for after in ["", "of"] * 10:
            taking_back = reviewer.decide(after)
            reviewer.list("list, after a decision")
            reviewer.concordance("concordance, after a decision")
            reviewer.post("undo", taking_back)
    for year in range(1861, 1871):
        reviewer.list("list, by other years each time", since=year)
        reviewer.list("list, by concept and flag", concept="DOID:399", flag="none")


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--suggestions", type=int, default=1_000_000)
    parser.add_argument("--decisions", type=int, default=10_000, help="made before the trial")
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        site.call(fill, options.suggestions)
        logins = site.call(campaign.add_experts, 2)
        site.call(add_decisions, options.decisions, logins[0][0])
        with site.serving():
            wait_for(lambda: "Search by name is ready" in site.log.read_text())
            reviewer, expert = Reviewer(site, *logins[0]), Expert(site, *logins[1])
            began = time.monotonic()
            with saving(expert, "while the index is built"):
                site.call(wait_for_index)
            print(f"building the index: {time.monotonic() - began:.0f} s", flush=True)
            review(reviewer, expert)
        campaign.print_times([reviewer, expert])


if __name__ == "__main__":
    main()
