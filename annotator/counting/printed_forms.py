"""Choosing the one form in which a name is shown."""

from collections import Counter
from collections.abc import Mapping

# Of a spelling's hits. A rarer way to write it, such as one "bright's disease" among many, is taken for a slip.
LEAST_SHARE = 0.1


def usual_form(forms: Mapping[str, int]) -> str:
    """From the hits of each: the commonest spelling, without the capitals that headings and sentences gave it."""
    if len(forms) == 1:
        return next(iter(forms))
    spellings: Counter[str] = Counter()
    for form, hits in sorted(forms.items()):
        spellings[form.lower()] += hits
    ((spelling, total),) = spellings.most_common(1)
    alike = {form: hits for form, hits in forms.items() if form.lower() == spelling}
    least = min(LEAST_SHARE * total, max(alike.values()))
    usual = [form for form, hits in alike.items() if hits >= least]
    return min(usual, key=lambda form: (sum(map(str.isupper, form)), -alike[form], form))
