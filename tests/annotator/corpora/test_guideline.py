from annotator.corpora.guideline import as_html, standard_text
from tests.builders import make_passages, read
from tests.visiting import Visitor, texts


def test_a_lead_s_edit_makes_a_version_and_readings_record_theirs(corpus, lead, expert):
    first, second = make_passages(corpus, "One.", "Two.")
    assert read(expert, first).guideline_version == 1
    Visitor(lead).send("edit_guideline", corpus.pk, text="# Ours\r\nMark *fevers*.", version=1)
    corpus.refresh_from_db()
    assert read(expert, second).guideline_version == 2
    heading = "//*[@class='guideline']/h2[1]"
    assert texts(Visitor(expert).open("guideline", corpus.pk), heading) == ["Ours"]
    assert texts(Visitor(expert).open("guideline", corpus.pk, 1), heading) == ["What to mark"]
    assert Visitor(expert).open("guideline", corpus.pk, 3).status_code == 404


def test_a_preview_or_the_same_text_makes_no_version_and_no_text_is_the_standard(corpus, lead):
    visitor = Visitor(lead)
    assert "<em>Draft</em>" in visitor.send("edit_guideline", corpus.pk, text="*Draft*", version=1, preview="").text
    visitor.send("edit_guideline", corpus.pk, text=standard_text().replace("\n", "\r\n"), version=1)
    visitor.send("edit_guideline", corpus.pk, text="Ours.", version=1)
    visitor.send("edit_guideline", corpus.pk, text="", version=2)
    corpus.refresh_from_db()
    assert (corpus.guideline, corpus.guideline_version) == ("", 3)


def test_two_leads_do_not_silently_overwrite_and_neither_loses_their_text(corpus, lead):
    visitor = Visitor(lead)
    visitor.send("edit_guideline", corpus.pk, text="First.", version=1)
    refused = visitor.send("edit_guideline", corpus.pk, text="Second.", version=1)
    assert "changed while you wrote" in refused.text
    visitor.send("edit_guideline", corpus.pk, **refused.context["form"].data)
    corpus.refresh_from_db()
    assert (corpus.guideline, corpus.earlier_guidelines.first().text) == ("Second.", "First.")


def test_only_a_lead_edits(corpus, expert, curator, outsider):
    sent = [Visitor(u).send("edit_guideline", corpus.pk, text="Mine.", version=1) for u in (expert, curator, outsider)]
    assert [response.status_code for response in sent] == [403, 403, 404]


def test_markdown_brings_no_script_style_or_picture():
    shown = as_html("<script>x</script> [a](javascript:x) ![b](https://example.org/b.png)\n\n| n |\n|--:|\n| 1 |")
    assert not any(part in shown for part in ("<script", 'href="javascript', "<img", "style="))
    assert '<td class="right">1</td>' in shown
