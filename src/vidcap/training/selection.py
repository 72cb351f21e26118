"""The score by which checkpoints, grid points and thresholds are chosen on development segments."""

from collections.abc import Sequence

from pycocoevalcap.rouge.rouge import Rouge

from vidcap.segments import Segment
from vidcap.text import words


def rouge_l(captions: Sequence[str], segments: Sequence[Segment]) -> float:
    """Mean ROUGE-L in percent, on the models' own words, so that fitting needs no Java."""
    scorer = Rouge()
    total = sum(
        scorer.calc_score([" ".join(words(caption))], [" ".join(words(text)) for text in segment.captions])
        for caption, segment in zip(captions, segments, strict=True)
    )
    return float(100 * total / len(segments))
