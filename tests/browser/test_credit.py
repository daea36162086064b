import zipfile

from playwright.sync_api import expect

from annotator.accounts.links import invite
from annotator.jobs.tasks import run_job
from annotator.models import Job, User
from tests.builders import PASSWORD, make_passages, read

BOX, NAME = "Name me in the acknowledgements", "Your name, as it should be printed"


def test_volunteers_choose_to_be_named_and_the_lead_sees_who_will_be(open_page, corpus, lead, expert, outsider):
    membership = lead.memberships.get()
    newcomer = open_page(None, invite(membership, "annotator", ""))
    expect(newcomer.get_by_label(BOX)).not_to_be_checked()
    newcomer.get_by_label("User name").fill("asa")
    for field in newcomer.get_by_label("Password").all():
        field.fill(PASSWORD)
    newcomer.get_by_label("Other").check()
    colleague = open_page(outsider, invite(membership, "annotator", ""))
    for page, name, button in ((newcomer, "Åsa Öberg", "Create account"), (colleague, "Dr B. Roe", "Join as out")):
        page.get_by_label(BOX).check()
        page.get_by_label(NAME).fill(name)
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Welcome")
    (passage,) = make_passages(corpus, "A case of measles.")
    for reader in (User.objects.get(username="asa"), outsider, expert):
        read(reader, passage)

    page = open_page(lead, f"/corpora/{corpus.pk}/export/")
    credit = page.get_by_role("region", name="Who will be named")
    expect(credit).to_contain_text("Åsa Öberg; Dr B. Roe")
    credit.get_by_role("link", name="Set the authors").click()
    page.get_by_label("Authors").fill("Jane Doe\nEk, Bo")
    page.get_by_label("Acknowledgements").fill("Funded by nobody.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    colleague.goto("/profile/")
    colleague.get_by_label(BOX).uncheck()
    colleague.get_by_role("button", name="Save").click()
    expect(colleague.get_by_label(NAME)).to_be_empty()

    page.goto(f"/corpora/{corpus.pk}/export/")
    expect(credit).to_contain_text("Jane Doe; Ek, Bo")
    expect(credit).to_contain_text("Åsa Öberg · 2 stay unnamed")
    page.get_by_role("button", name="Export").click()
    page.wait_for_url("**/jobs/*/")
    run_job(Job.objects.get())
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    card = zipfile.ZipFile(download.value.path()).read("README.md").decode()
    for words in ("author = {Jane Doe and Ek, Bo}", "Funded by nobody.", "- Åsa Öberg"):
        assert words in card
    assert "Roe" not in card
