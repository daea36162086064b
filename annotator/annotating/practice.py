"""Practice passages and the feedback on them. No answer is stored, only that an account has finished."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings

from annotator.models import Reading, User
from linking.spans import LinkedSpan
from ontology.release import Release


@dataclass(frozen=True, slots=True)
class Answer:
    """Any of `concepts` is right. With none, the words should be left alone."""

    text: str
    why: str
    concepts: Sequence[str] = ()
    flags: Sequence[str] = ("none",)
    typo: str = ""


@dataclass(frozen=True, slots=True)
class Lesson:
    title: str
    task: str
    text: str
    answers: tuple[Answer, ...]
    proposals: tuple[dict[str, Any], ...]

    def offsets_of(self, words: str) -> tuple[int, int]:
        start = self.text.index(words)
        return start, start + len(words)


@dataclass(frozen=True, slots=True)
class Remark:
    text: str
    is_right: bool
    verdict: str
    why: str


@cache
def lessons() -> tuple[Lesson, ...]:
    with (settings.FIXTURES / "practice.toml").open("rb") as file:
        return tuple(
            Lesson(
                row["title"],
                row["task"],
                row["text"],
                tuple(Answer(**answer) for answer in row["answers"]),
                tuple(row.get("proposals", ())),
            )
            for row in tomllib.load(file)["lessons"]
        )


def is_newcomer(user: User) -> bool:
    """Whether to offer the practice. The guideline links to it for everyone."""
    return not user.has_practised and not Reading.objects.filter(user=user).finished().exists()


def finish_lesson(user: User, number: int) -> None:
    if number == len(lessons()):
        User.objects.filter(pk=user.pk).update(has_practised=True)


def feedback(lesson: Lesson, attempts: Sequence[LinkedSpan], release: Release) -> list[Remark]:
    """A remark on each answer, and on each attempt that touches none."""
    remarks, stray = [], list(attempts)
    for answer in lesson.answers:
        start, end = lesson.offsets_of(answer.text)
        near = [attempt for attempt in attempts if attempt.start < end and start < attempt.end]
        stray = [attempt for attempt in stray if attempt not in near]
        faults = [_fault(answer, attempt, (start, end), release) for attempt in near]
        if answer.concepts:
            fault = min(faults, key=bool, default="Not linked yet.")
            remarks.append(Remark(answer.text, not fault, fault or "Right.", answer.why))
        else:
            remarks.append(Remark(answer.text, not near, "Remove this." if near else "Rightly left alone.", answer.why))
    why = "Our answer marks only the diseases and symptoms."
    return remarks + [Remark(lesson.text[a.start : a.end], False, "Not in our answer.", why) for a in stray]


def _fault(answer: Answer, attempt: LinkedSpan, offsets: tuple[int, int], release: Release) -> str:
    if attempt.offsets != offsets:
        return "Mark exactly these words."
    # Another vocabulary may have none of our concepts, and then any will do.
    known = [concept for concept in answer.concepts if concept in release]
    if known and release.canonical(attempt.concept) not in map(release.canonical, known):
        return f"We chose {release[known[0]].label}."
    if attempt.flag not in answer.flags:
        return "This needs no flag." if answer.flags[0] == "none" else f"Flag it as {answer.flags[0]}."
    if answer.typo and not attempt.typo.strip():
        return f"Add the correction “{answer.typo}”."
    return ""
