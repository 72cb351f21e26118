import pytest

from vidcap.workflow.costs import operations

SETTINGS = {"width": 128, "layers": 2, "heads": 1, "batch_size": 128, "steps": 1200}


def test_dropping_unknown_words_saves_about_a_fifth():
    kept, dropped = (
        operations({"source": "vidcap.models.transformer", "settings": SETTINGS | {"unknown_words": each}})
        for each in ("keep", "drop")
    )
    assert dropped / kept == pytest.approx(0.8, abs=0.03)
