"""What the trials of a running site share: an invented journal, and experts who work over HTTP."""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.sites import ROOT, STARTER, Site, postgres_database

CORPUS = "Journal"
SAMPLE = " ".join(path.read_text() for path in sorted((ROOT / "fixtures" / "sample").glob("*.txt")))
SENTENCES = re.split(r"(?<=[a-z]{3}\.)\s+", SAMPLE.strip())
QUERIES = ["phthisis", "dropsy", "fever", "heart dis", "myxocdema", "pain in the chest", "DOID:2957", "yellow skin"]


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--ontology", type=lambda text: Path(text).resolve(), default=STARTER)
    arguments.add_argument("--releases", type=Path, help="a site's releases folder; its embeddings turn meaning on")
    arguments.add_argument("--postgres", metavar="URL", help="a server on which to make a scratch database")
    return arguments


@contextmanager
def scratch_site(options):
    with ExitStack() as stack:
        variables = {"NOSOGRAPH_ONTOLOGY": options.ontology}
        if options.postgres:
            variables["DATABASE_URL"] = stack.enter_context(postgres_database(options.postgres))
        site = Site(stack.enter_context(tempfile.TemporaryDirectory(prefix="nosograph-trial-")), **variables)
        if options.releases:
            shutil.copytree(options.releases, site.data / "releases")
            del site.environment["NOSOGRAPH_EMBEDDING_MODEL"]
        site.run("setup", "--no-demo")
        yield site


def write_journal(path, passages, sentences=2, first_document=0, per_document=50):
    """JSON Lines in the form of the paper's, each passage made of the sample's sentences and a number of its own."""
    rng = random.Random(first_document)
    with path.open("w") as file:
        for index in range(passages):
            document, line = divmod(index, per_document)
            text = f"Case {index}. " + " ".join(rng.choices(SENTENCES, k=sentences))
            title = f"BMJ_{1900 + document % 70}_art{first_document + document:06}.txt_line_{line + 1}"
            file.write(json.dumps({"id": index, "title": title, "text": text}) + "\n")
    return path


def add_experts(count):
    """Runs in the site. Each expert's pseudonym and session, and the corpus's id."""
    from django.test import Client

    from annotator.models import Corpus, User

    corpus, logins = Corpus.objects.get(name=CORPUS), []
    for _ in range(count):
        user, client = User.objects.create_user(uuid.uuid4().hex), Client()
        corpus.add_member(user)
        client.force_login(user)
        logins.append([user.pseudonym, client.cookies["sessionid"].value, corpus.pk])
    return logins


def saved_annotations():
    """Runs in the site. The ids of annotations that are whole: they quote their passage and have their history."""
    from annotator.models import Annotation

    every = Annotation.objects.select_related("passage").prefetch_related("history")
    assert all(a.passage.text[a.start : a.end] == a.text and len(a.history.all()) == a.revision for a in every)
    return [annotation.pk for annotation in every]


class Expert:
    """Does what the annotation page does, and times each request in milliseconds."""

    def __init__(self, site, account, session, corpus):
        self.account, self.base = account, f"/corpora/{corpus}/annotate"
        self.client = httpx.Client(base_url=site.url, cookies={"sessionid": session}, timeout=60, trust_env=False)
        self.client.headers["X-CSRFToken"] = self.client.get("/changes/").json()["token"]
        self.times, self.acknowledged = defaultdict(list), []
        self.number = self.passage = None
        self.words = []

    def request(self, kind, method, path, **options):
        began = time.perf_counter()
        response = self.client.request(method, path, **options)
        self.times[kind].append(1000 * (time.perf_counter() - began))
        assert response.status_code in (200, 302), (path, response.status_code)
        return response

    def next(self):
        response = self.request("next", "GET", f"{self.base}/next/", params={"after": self.number or ""})
        self.open(int(response.headers["Location"].split("/")[-2]))

    def open(self, number):
        page = self.request("open", "GET", f"{self.base}/{number}/").text
        state = json.loads(re.search(r'<script id="setup" type="application/json">(.*?)</script>', page)[1])
        self.number, self.passage = number, state["passage"]["id"]
        self.words = list(re.finditer(r"\w+", state["passage"]["text"]))

    def search(self, query):
        self.request("search", "GET", f"{self.base}/search/", params={"q": query, "passage": self.number})

    def annotation(self):
        word = self.words.pop()
        span = {"start": word.start(), "end": word.end(), "text": word[0]}
        return self.change("annotation", id=str(uuid.uuid4()), concept="DOID:2957", **span)

    def finishing(self):
        return self.change("reading", status="finished")

    def change(self, kind, **state):
        return {"id": str(uuid.uuid4()), "kind": kind, "passage": self.passage, "state": state, "before": {}}

    def send(self, change):
        answer = self.request("save", "POST", "/changes/", json={"account": self.account, "changes": [change]}).json()
        assert answer["results"][0]["outcome"] == "saved", answer
        if change["kind"] == "annotation":
            self.acknowledged.append(change["state"]["id"])


def measure(site, *command):
    began, process = time.monotonic(), site.start(*command)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, site.log.read_text()[-2000:]
    name = " ".join(str(word).rpartition("/")[2] for word in command)
    print(f"{name}: {time.monotonic() - began:.0f} s, at most {usage.ru_maxrss / 1000:.0f} MB", flush=True)


def print_times(experts):
    for kind in sorted({kind for expert in experts for kind in expert.times}):
        times = [taken for expert in experts for taken in expert.times[kind]]
        cuts = statistics.quantiles(times, n=20, method="inclusive")
        print(f"{kind}: {len(times)} requests, median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms")
