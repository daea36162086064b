"""Changes that were made on a passage which has been corrected since: in a tab left open, or offline.

Each is said again in the terms of the corrected text, by the alignment that carried the other work over. If the
passage was corrected several times, the change takes each step in turn.
"""

import uuid
from collections.abc import Callable
from typing import Any

from annotator import vocabulary
from annotator.alignment.places import Place
from annotator.annotating import actions
from annotator.annotating.carrying.spans import typo_after
from annotator.annotating.carrying.text_change import stored_alignment
from annotator.models import Annotation, Origin, Passage, Reading, Receipt, ReplacedPassage, UnplacedWork, User
from annotator.models.annotations import EDITABLE
from ontology.errors import InputError

Json = dict[str, Any]

SPAN = ("start", "end", "text")
CORRECTED = "The lead has corrected this passage"


def replaced_passage(user: User, old_id: int) -> ReplacedPassage | None:
    """The latest record of it, if the passage in its place is open to them."""
    found = ReplacedPassage.objects.filter(old_id=old_id, successor__in=Passage.objects.open_to(user))
    return found.select_related("successor__corpus").last()


class LateChange:
    def __init__(
        self, user: User, replaced: ReplacedPassage, change: Json, state: Json, apply: Callable[[Json], Json]
    ) -> None:
        """`state` is the change's, checked. `apply` takes a change as a browser sends it, and answers."""
        self._user, self._replaced, self._apply = user, replaced, apply
        self._change, self._state = change, {**change["state"], **state}
        self._alignment = stored_alignment(replaced)
        self._done = {"outcome": "saved", "state": change["state"]}

    def answer(self) -> Json:
        kinds = {"annotation": self._annotation, "rejection": self._rejection, "reading": self._reading}
        return kinds[self._change["kind"]]()

    def _annotation(self) -> Json:
        state, before = self._state, self._change["before"]
        self._check_quote(state)
        stored = Annotation.objects.filter(pk=state["id"]).first()
        unplaced = UnplacedWork.objects.filter(annotation_id=state["id"]).select_related("replaced").first()
        is_reselected = any(name in before for name in SPAN)
        if unplaced and (unplaced.replaced.old_id == self._replaced.old_id or not is_reselected):
            return self._keep_unplaced()
        if stored and stored.history.filter(change_id=self._change["id"]).exists():
            return self._done
        if stored and not is_reselected:
            return self._send_to(Place(stored.passage_id, stored.start, stored.end, stored.text), before)
        place = self._place(state)
        if not stored and not unplaced:
            return self._send_to(place, before) if place else self._keep_unplaced()
        was = {**state, **before}
        self._check_quote(was)
        earlier = self._place(was)
        if place is None or earlier is None or earlier.target != place.target:
            raise InputError(f"{CORRECTED}, and the words that you chose are no longer there. Choose them again.")
        return self._send_to(place, {**before, **_span_of(earlier)})

    def _send_to(self, place: Place, before: Json) -> Json:
        state, before = {**self._state, **_span_of(place)}, dict(before)
        for values in (state, before):
            if isinstance(values.get("typo"), str):
                values["typo"] = typo_after(self._state["text"], place.text, values["typo"])
        return self._send(place.target, state=state, before=before)

    def _keep_unplaced(self) -> Json:
        state, replaced = self._state, self._replaced
        whole = {name: value for name, value in state.items() if name in EDITABLE}
        near = self._alignment.targets_near(state["start"], state["end"])
        actions.save_unplaced(
            self._user,
            replaced,
            Passage.objects.filter(pk__in=near[:1]).first() or replaced.successor,
            state["id"],
            {name: value for name, value in whole.items() if name in self._change["before"]},
            release=vocabulary.release_seen(self._change["release"]),
            create_defaults=whole,
            change_id=self._change["id"],
            origin=Origin.MANUAL if state["origin"] == Origin.IMPORT else state["origin"],
        )
        return self._done

    def _rejection(self) -> Json:
        """Where its words are gone, so is the suggestion."""
        start, end = self._state["start"], self._state["end"]
        self._check_quote({"start": start, "end": end, "text": self._replaced.text[start:end]})
        place = self._alignment.place(start, end)
        return self._send(place.target, state={**self._state, **_span_of(place)}) if place else self._done

    def _reading(self) -> Json:
        if Receipt.objects.filter(pk=self._change["id"]).exists():
            return self._done
        earlier = self._replaced.earlier_work
        if self._state["status"] == Reading.Status.FINISHED and earlier["parts"]:
            if not earlier["holds_all_words"]:
                raise InputError(f"{CORRECTED}, and it has words that you have not seen. Read it, and finish it again.")
            if self._replaced.unplaced.waiting().filter(user=self._user).exists():
                raise InputError(f"{CORRECTED}, and an annotation of yours has lost its place. Open the passage again.")
        answers = [self._send(part, id=uuid.uuid5(self._change["id"], str(part))) for part in earlier["parts"]]
        return next((answer for answer in answers if answer["outcome"] != "saved"), self._done)

    def _send(self, passage_id: int, **values: Any) -> Json:
        """The answer names the passage whose offsets it uses."""
        return {"passage": passage_id, **self._apply({**self._change, "passage": passage_id, **values})}

    def _place(self, span: Json) -> Place | None:
        return self._alignment.place(span["start"], span["end"], str(span.get("typo") or ""))

    def _check_quote(self, span: Json) -> None:
        if not isinstance(span["start"], int) or not isinstance(span["end"], int):
            raise InputError("The change's offsets are wrong.")
        Passage(text=self._replaced.text).check_quote(span["start"], span["end"], str(span.get("text", "")))


def _span_of(place: Place) -> Json:
    return {"start": place.start, "end": place.end, "text": place.text}
