"""`vidcap score` beside pycocoevalcap: whole processes on the same files, checked to give the same numbers.

python benchmarks/scoring.py DATA [--only coco msvd]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from vidcap.datasets.youcook2 import ANNOTATIONS, SPEECH, YouCook2
from vidcap.evaluation.caption_files import read_predictions, read_references
from vidcap.evaluation.scores import METRICS
from vidcap.report.table import Column, Table

PEER = """
import json, sys
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

meteor = Meteor()  # First, so that it loads while the rest runs: the fastest order.
ours, theirs = (
    PTBTokenizer().tokenize({k: [{"caption": c} for c in v] for k, v in json.load(open(path)).items()})
    for path in sys.argv[1:]
)
scores = {"bleu4": 100 * Bleu().compute_score(theirs, ours, verbose=0)[0][3]}
scores["rouge_l"] = 100 * Rouge().compute_score(theirs, ours)[0]
scores["cider"] = Cider().compute_score(theirs, ours)[0]
scores["meteor"] = 100 * meteor.compute_score(theirs, ours)[0]
print(json.dumps(scores))
"""
INPUTS = {
    "msvd-val": "MSVD validation, a model's sentences",
    "coco": "COCO's example",
    "msvd-test": "MSVD test, each clip's first caption against the rest",
    "youcook2": "YouCook2, every segment's speech as its caption",
}


def load(data: Path, name: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each id with its prediction and its references."""
    if name == "youcook2":
        speech = YouCook2().read_speech(data / SPEECH.name)
        segments = YouCook2().read({"annotations": data / ANNOTATIONS.name})
        return ((each.id, speech.get(each.id, ""), each.captions) for each in segments)
    if name == "msvd-test":
        segments = read_references(data / "msvd/sents_test_lc_nopunc.txt")
        return ((each.id, each.captions[0], each.captions[1:]) for each in segments)
    ours, theirs = {
        "msvd-val": ("metrics/msvd_val_predictions.txt", "msvd/sents_val_lc_nopunc.txt"),
        "coco": (
            "metrics/captions_val2014_fakecap_results.json",
            "metrics/fakecap_references_reconstructed.json",
        ),
    }[name]
    predictions, _ = read_predictions(data / ours)
    return ((each.id, predictions[each.id], each.captions) for each in read_references(data / theirs))


def measure(command: list[str | Path], **environment: str) -> tuple[dict[str, float], float, float]:
    """Its scores, its seconds, and its seconds of processor time with those of its Java processes."""
    began, before = time.perf_counter(), os.times()
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | environment)
    return json.loads(done.stdout), time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with metrics/, msvd/ and youcook2/")
    parser.add_argument("--only", nargs="+", choices=INPUTS, default=list(INPUTS))
    arguments = parser.parse_args()
    rows, notes = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "predictions.json"), Path(folder, "references.json")]
        ours = [Path(sys.executable).with_name("vidcap"), "score", "--json", *files]
        for name in arguments.only:
            corpus = list(load(arguments.data, name))
            files[0].write_text(json.dumps({key: [text] for key, text, _ in corpus}))
            files[1].write_text(json.dumps({key: texts for key, _, texts in corpus}))
            if not rows:
                _, first, cpu = measure(ours, XDG_CACHE_HOME=folder)
                notes.append(
                    f"A first run, which builds the index: {first:.1f} s ({cpu:.1f} CPU s) on {name}."
                )
            found, seconds, cpu = measure(ours, XDG_CACHE_HOME=folder)
            expected, peer, peer_cpu = measure([sys.executable, "-c", PEER, *files])
            gap = max(abs(found[metric] - expected[metric]) for metric in METRICS)
            sizes = len(corpus), sum(len(texts) for *_, texts in corpus)
            rows.append([INPUTS[name], *sizes, seconds, peer, peer / seconds, cpu, peer_cpu, f"{gap:.0e}"])
            print(*rows[-1], file=sys.stderr)
            if gap > 1e-9:
                sys.exit(f"The scores of {name} differ: {found} and {expected}")
    titles = ["Input", "Ids", "References", "vidcap (s)", "pycocoevalcap (s)", "Speed-up"]
    titles += ["vidcap (CPU s)", "pycocoevalcap (CPU s)", "Largest difference"]
    print(Table("Scoring", [Column(title, title, 1) for title in titles], rows, notes).markdown())


if __name__ == "__main__":
    main()
