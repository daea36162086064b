"""Names and texts as long as those of a real campaign, which short ones in a test would let a page get away with."""

from django.db.models import Value
from django.db.models.functions import Concat

from annotator.accounts.links import invite
from annotator.models import Annotation, Corpus, Document, Job, OntologyRelease, Run, Suggestion, Token, User

FILE = "BMJ_1929_03_16_vol001_nr3558_art004_pmc2450108.txt"
ADDRESS = "http://purl.obolibrary.org/obo/doid/releases/2024-01-31/doid-merged.obo"
LABEL = "pseudopseudohypoparathyroidism with methylenetetrahydrofolate reductase deficiency"


def lengthen(world):
    Corpus.objects.filter(pk=world.corpus.pk).update(name="British_Medical_Journal_1929_general_practice")
    Document.objects.update(
        name=FILE,
        title="An Address on the Notification of Pneumonoconiosis and Bronchopneumonia in General Practice",
        journal="Transactions of the Royal Society of Tropical Medicine and Hygiene",
        source=f"https://pmc.ncbi.nlm.nih.gov/articles/PMC2450108/pdf/{FILE}",
    )
    User.objects.update(username=Concat("username", Value(".featherstonehaugh@medicalhistory.example.org")))
    User.objects.update(credit_name="Professor Anna-Karin Featherstonehaugh-Oxenstierna")
    Annotation.objects.exclude(concept="").update(label=LABEL, comment=f"See {ADDRESS}")
    world.corpus.category_versions.update(name=FILE, note=f"See {ADDRESS}")
    Suggestion.objects.update(label=LABEL)
    Run.objects.update(model="Qwen/Qwen3-8B-GGUF/Qwen3-8B-Q4_K_M.gguf", model_hash="0123456789abcdef" * 4)
    Job.objects.update(title=f"Preview annotations from {FILE}", summary=f"{ADDRESS} can't be read.", notes=[ADDRESS])
    OntologyRelease.objects.update(name=ADDRESS, version="doid/releases/2024-01-31/doid-merged.owl")
    OntologyRelease.objects.create(digest="0" * 64, name=ADDRESS, version="2021-03-29", concepts=18_832)
    Token.objects.issue(world.lead, "notebook_for_the_chapter_on_tuberculosis_2026.ipynb")
    invite(
        world.lead.memberships.get(corpus=world.corpus),
        "annotator",
        "anna.featherstonehaugh@medicalhistory.example.org",
    )
