"""OneNet (Liu et al., 2024), the baseline: Algorithm 2 of Nguyen and Danilova."""

from linking.llm.entity import Entity, named
from linking.llm.onenet_judge import OneNetJudge


def onenet(entity: Entity, judge: OneNetJudge) -> Entity:
    """Link an entity that has candidates. OneNet never abstains and has no confidence.

    What stands in for one is the share of its two perspectives that chose the link: 1 or 0.5.
    """
    # Entity reduction processor
    summarised = [judge.summarise(candidate) for candidate in entity.candidates]
    filtered = [option for option in summarised if judge.is_relevant(entity, option)] or summarised

    # Dual-perspective entity linker
    contextual = judge.link_in_context(entity, filtered)
    prior = judge.link_from_prior_knowledge(entity, filtered)

    # Entity consensus judger
    linked = contextual if contextual == prior else judge.resolve(entity, contextual, prior)

    return (
        entity.after({"stage": "filter", "candidates": [named(option.candidate) for option in filtered]})
        .after({"stage": "context", **named(contextual.candidate)})
        .after({"stage": "prior knowledge", **named(prior.candidate)})
        .after(
            {"stage": "consensus", "agreed": contextual == prior, **named(linked.candidate)},
            choice=linked.candidate,
            confidence=1.0 if contextual == prior else 0.5,
        )
    )
