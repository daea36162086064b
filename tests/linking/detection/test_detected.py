import pytest

from linking.detection.detected import may_be_trained


@pytest.mark.parametrize(
    ("run_detector", "expected"),
    [("", False), ("dictionary", False), ("dictionary + en_ner_bc5cdr_md", False), ("dictionary + models/ours", True)],
)
def test_any_detector_that_is_not_known_to_be_untrained_may_have_learned_from_the_site(run_detector, expected):
    assert may_be_trained(run_detector) is expected
