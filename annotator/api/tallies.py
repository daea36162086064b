"""What a conversion could not carry over, as sentences for a caller."""

from annotator.formats.annotations.tally import Tally


def warnings_in(tally: Tally) -> list[str]:
    lines = []
    for heading, counts in (("Kept", tally.kept), ("Changed to fit", tally.changed), ("Left out", tally.left_out)):
        for what, count in (+counts).items():
            examples = f" (such as {', '.join(tally.examples[what])})" if what in tally.examples else ""
            lines.append(f"{heading}: {what}: {count:,}{examples}.")
    return lines + tally.notes
