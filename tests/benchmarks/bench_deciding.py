"""Time from the key that decides a name until the next name is painted, in Chromium, on a running site."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from tests.benchmarks import campaign

# From the key's own timestamp to the first task after the frame that shows another name.
TIME_KEYS = """() => {
  window.keyTimes = [];
  const name = document.getElementById("name");
  addEventListener("keydown", ({ timeStamp }) => {
    const before = name.querySelector("#lines > li");
    const check = () => {
      if (before.isConnected && document.getElementById("no-name").hidden) requestAnimationFrame(check);
      else if (name.hidden) requestAnimationFrame(check);
      else setTimeout(() => keyTimes.push(performance.now() - timeStamp));
    };
    requestAnimationFrame(check);
  }, true);
}"""


def add_reviewer():
    """Runs in the site. A curator's session, the deciding page's address, and the number of names."""
    from django.test import Client
    from django.urls import reverse

    from annotator.checking import index
    from annotator.models import Corpus, Role, User
    from annotator.review.names import NameFilter, list_names

    corpus, user, client = Corpus.objects.get(name=campaign.CORPUS), User.objects.create_user("reviewer"), Client()
    corpus.add_member(user, Role.CURATOR)
    client.force_login(user)
    index.refresh(corpus)
    names = list_names(corpus, NameFilter()).total
    return client.cookies["sessionid"].value, reverse("review_names", args=[corpus.pk]), names


def time_keys(page, count, pause):
    """Milliseconds for each of so many names, with a pause of some milliseconds before each key."""
    page.locator("#lines > li").first.wait_for()
    page.evaluate(TIME_KEYS)
    for _ in range(count):
        page.wait_for_timeout(pause)
        page.locator("[data-too-soon]").wait_for(state="detached")
        done = page.evaluate("keyTimes.length")
        page.keyboard.press("Enter")
        while page.evaluate("keyTimes.length") == done:
            page.wait_for_timeout(10)
    return page.evaluate("keyTimes")


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("texts", nargs="*", help="files to import; by default, an invented journal")
    parser.add_argument("--passages", type=int, default=2000, help="of the invented journal")
    parser.add_argument("--names", type=int, default=100, help="to decide")
    parser.add_argument("--pause", type=int, default=500, help="milliseconds for which each name is looked at")
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        texts = options.texts or [campaign.write_journal(site.folder / "journal.jsonl", options.passages)]
        site.run("import_corpus", campaign.CORPUS, *texts)
        site.run("prelink", campaign.CORPUS, "--linker", "retrieval")
        session, address, names = site.call(add_reviewer)
        with site.serving(), sync_playwright() as playwright:
            context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
            context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
            page = context.new_page()
            page.goto(site.url + address)
            times = time_keys(page, min(options.names, names - 1), options.pause)
    cuts = statistics.quantiles(times, n=20, method="inclusive")
    print(f"{len(times)} names: median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
