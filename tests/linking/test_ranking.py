from linking.evidence import Evidence, confidence
from linking.judges import ThresholdJudge
from linking.mention import Mention
from linking.ranking import rank
from linking.spans import Candidate

GOUT = (Candidate("DOID:9", "gout"),)


def mention(text, *evidence, candidates=GOUT, **fields):
    return Mention(0, len(text), text, text, candidates, evidence=dict.fromkeys(evidence, 1), **fields)


def test_a_likely_span_stands_and_its_core_is_not_even_looked_at():
    alternatives = iter([mention("long", Evidence.SITE), mention("core", Evidence.LABEL)])
    ranked = rank(alternatives)
    assert (ranked.text, ranked.confidence) == ("long", confidence({Evidence.SITE: 1}))
    assert next(alternatives).text == "core"


def test_a_doubtful_span_gives_way_only_to_a_likelier_core():
    assert rank([mention("long", Evidence.SHAPE), mention("core", Evidence.LABEL)]).text == "core"
    assert rank([mention("long", Evidence.SHAPE), mention("core", Evidence.MISLEADING_WORD)]).text == "long"


def test_a_mention_without_candidates_has_no_confidence():
    assert rank([mention("staggers", candidates=())]).confidence == 0


def test_the_threshold_judge_links_from_its_threshold_on_and_counts_every_mention(tokenize):
    mentions = [mention("at", confidence=0.5), mention("under", confidence=0.49), mention("none", candidates=())]
    linked = ThresholdJudge(0.5).decide(tokenize(""), mentions, None)
    assert ([link.text for link in linked.links], linked.mentions_detected) == (["at"], 3)
