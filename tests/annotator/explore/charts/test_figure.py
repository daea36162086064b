import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.urls import reverse
from lxml import etree
from PIL import Image, ImageChops

from annotator.counting.records import Estimate, Measure, Tier
from annotator.explore.charts.caption import caption
from annotator.explore.charts.description import describe
from annotator.explore.charts.drawing import draw
from annotator.explore.charts.figure import draw_figure
from tests.annotator.explore.charts.invented import counts, one, series
from tests.builders import make_passages, suggest
from tests.sites import ROOT

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
TUBERCULOSIS = "DOID:399"
AWKWARD = ["$x_1$ \\frac{ <b>&amp;", "φθίσις 結核 😷", "a\0b\x1b\ufffe\u202e\nc", "W" * 500, "_hidden", "\u200b"]


def text_of(svg):
    return " ".join(element.text or "" for element in etree.fromstring(svg).iter("{*}text"))


@pytest.fixture
def archive(corpus):
    (linked,) = make_passages(corpus, "Of phthisis and milk.", name="a", year=1885)
    make_passages(corpus, "No run has read this.", name="b", year=1921)
    suggest(linked, {"phthisis": TUBERCULOSIS})
    return corpus


def download(client, user, corpus, file_format, **parameters):
    client.force_login(user)
    return client.get(reverse("explore_figure", args=[corpus.pk, file_format]), parameters)


def test_the_figure_states_all_that_was_counted_and_left_out(client, lead, archive, starter_release):
    parameters = {"q": TUBERCULOSIS, "by": "year", "since": 1880, "with": "milk"}
    response = download(client, lead, archive, "svg", **parameters)
    assert response["Content-Type"] == "image/svg+xml"
    assert response["Content-Disposition"] == 'attachment; filename="tuberculosis.svg"'
    text = text_of(response.content)
    for stated in (
        "Hits per 10,000 words, by year.",
        f"Corpus: {archive.name}.",
        "Tier: checked.",
        f"Run: {archive.runs.get().pk}",
        starter_release.digest[:12],
        "DOID:399, with narrower concepts",
        "“milk”",
        "from 1880",
        "Denominator: 4 words in 1 passage.",
        "No run has covered 1 passage",
    ):
        assert stated in text


def test_a_png_is_a_column_wide_at_300_dpi(client, lead, archive):
    image = Image.open(io.BytesIO(download(client, lead, archive, "png", q="milk").content))
    assert (round(image.info["dpi"][0]), round(image.width / 300 * 25.4)) == (300, 120)


@pytest.mark.parametrize("parameters", [{}, {"q": "?"}, {"q": "milk", "since": "1990"}, {"q": "milk", "by": "no"}])
def test_with_nothing_to_draw_the_download_leads_to_the_page(client, lead, archive, parameters):
    response = download(client, lead, archive, "png", **parameters)
    assert response["Location"] == reverse("explore", args=[archive.pk], query=parameters)


def test_there_is_no_figure_in_another_format_or_for_an_outsider(client, lead, outsider, archive):
    assert download(client, lead, archive, "pdf", q="milk").status_code == 404
    assert download(client, outsider, archive, "svg", q="milk").status_code == 404


def test_the_caption_gives_each_denominator(corpus):
    gout = series("gout", {1880: (1, 4000), 1890: (0, 0), "": (1, 3000)}, "decade", Tier.CHECKED)
    ague = series("ague", {1880: (1, 4000), 1890: (0, 5000), "": (1, 3000)}, "decade")
    assert (
        "Denominator: for checked links, 7,000 words in 70 passages (words: 4,000 in the 1880s; 3,000 undated); "
        "for text, 12,000 words in 120 passages (words: 4,000 in the 1880s; 5,000 in the 1890s; 3,000 undated)."
    ) in caption(counts(gout, ague, by="decade", corpus=corpus))


def test_the_caption_gives_the_correction_and_its_sample(corpus):
    plain = series("gout", {1885: (10, 20_000, 14, 9, 21)})
    total = replace(plain.total, corrected=Estimate(14, 9, 21))
    text = caption(counts(replace(plain, total=total, correction="From 200 passages."), corpus=corpus))
    assert "Markers are uncorrected; a dash is the corrected value, and its pale band the 95% interval." in text
    assert "gout has 5.0 per 10,000 words uncorrected, and 7.0 corrected (95% interval 4.5 to 10.5)." in text
    assert "From 200 passages." in text


@pytest.mark.parametrize("by", ["year", "journal"])
def test_users_text_stays_text_and_within_the_figure(corpus, by):
    groups = dict.fromkeys(AWKWARD if by == "journal" else (1066, 1885, ""), (3, 4000, 4, 2, 9))
    corpus.name = " ".join(AWKWARD)
    counted = counts(*(series(title, groups, by) for title in AWKWARD), by=by, corpus=corpus)
    text = text_of(draw_figure(counted, "svg"))
    assert all(each in text for each in (*AWKWARD[:2], "ab c", "_hidden"))
    image = Image.open(io.BytesIO(draw_figure(counted, "png"))).convert("L")
    left, top, right, bottom = ImageChops.invert(image).getbbox()
    assert min(left, top, image.width - right, image.height - bottom) > 5


@pytest.mark.parametrize("file_format", ["svg", "png"])
def test_the_same_counts_give_the_same_bytes_in_any_thread(corpus, monkeypatch, file_format):
    monkeypatch.setattr("annotator.explore.charts.figure.caption", lambda _: "Threads here have no database.")
    charts = [one({1885: (3, 4000)}, measure=measure, corpus=corpus) for measure in (Measure.HITS, Measure.PER_10K)]
    with ThreadPoolExecutor(4) as threads:
        figures = list(threads.map(draw_figure, charts * 2, [file_format] * 4))
    assert figures[:2] == figures[2:]
    assert figures[0] != figures[1]


def test_a_figure_needs_no_home_and_ignores_the_machines_matplotlibrc(tmp_path):
    (tmp_path / "home").touch()  # under which not even root can make a folder
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nsavefig.facecolor: red\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MPL", "XDG"))} | {
        "HOME": str(tmp_path / "home"),
        "NOSOGRAPH_DATA_DIR": str(tmp_path / "data"),
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
        "PYTHONPATH": str(ROOT),
    }
    script = """if True:
        import sys, django
        django.setup()
        from annotator.explore.charts import figure
        from tests.annotator.explore.charts.invented import one
        figure.caption = lambda _: "Caption."
        sys.stdout.buffer.write(figure.draw_figure(one({1885: (3, 4000)}), "svg"))
    """
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, check=True
    )
    assert done.stderr == b""
    assert done.stdout == draw(describe(one({1885: (3, 4000)})), "Caption.", "svg")
