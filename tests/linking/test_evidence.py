import math

import pytest

from linking.evidence import WEIGHTS, WEIGHTS_FILE, Evidence, confidence, read_weights


def test_each_piece_of_evidence_adds_its_weight_to_the_log_odds():
    chance = confidence({Evidence.MODIFIED: 1, Evidence.SIMILARITY: 0.5})
    expected = WEIGHTS[Evidence.START] + WEIGHTS[Evidence.MODIFIED] + WEIGHTS[Evidence.SIMILARITY] / 2
    assert math.log(chance / (1 - chance)) == pytest.approx(expected, abs=0.01)


def test_weights_that_do_not_match_the_evidence_are_refused(tmp_path):
    path = tmp_path / "weights.tsv"
    path.write_text(WEIGHTS_FILE.read_text().replace("\neponym\t", "\nepponym\t"))
    with pytest.raises(ValueError, match="eponym, epponym"):
        read_weights(path)
