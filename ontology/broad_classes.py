"""The classes that the paper's guideline offers to an expert who is unsure."""

BROAD_CLASSES: tuple[str, ...] = (
    "DOID:4",  # disease
    "DOID:2914",  # immune system disease
    "DOID:0050117",  # disease by infectious agent
    "DOID:630",  # genetic disease
    "DOID:0014667",  # disease of metabolism
    "DOID:5113",  # nutritional deficiency disease
    "DOID:1561",  # cognitive disorder
    "DOID:75",  # lymphatic system disease
    "SYMP:0000462",  # symptom
    "UBERON:0001062",  # anatomy
    "UPHENO:0001001",  # phenotype
    "CHEBI:24431",  # chemical entity
    "DISDRIV:0000000",  # disease driver
    "ECO:0000000",  # evidence
    "FOODON:00002403",  # food material
    "TRANS:0000000",  # transmission process
)
