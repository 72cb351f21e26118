"""Other ways to train the captioner, on flan-t5-small and a fifth of the training videos.

    python benchmarks/captioner_trials.py results/shipped/youcook2 TRANSCRIPTS KEY_STEPS WORK [TRIAL ...]

TRANSCRIPTS is a folder of whole transcripts, and KEY_STEPS is `reviewed_0812.csv`. Both are published in
frankxu2004/cooking-procedural-extraction. It scores the development videos. A TRIAL is a function in `main`.
All are run if none is named, and finished ones are read from WORK.
"""

import csv
import json
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from captioner_ablations import fifth, firsts, report, small_captioner, train_and_dev

from vidcap.datasets.youcook2_surrounded import surrounded
from vidcap.evaluation.cider import SIGMA
from vidcap.models.base import Job
from vidcap.models.pretrained.captioner import runs_of_steps
from vidcap.models.pretrained.consensus import Consensus
from vidcap.models.pretrained.network import END
from vidcap.models.pretrained.optimiser import MuonAndAdam
from vidcap.models.pretrained.sampling import sample
from vidcap.segments import Segment, by_video
from vidcap.support.files import read_text
from vidcap.support.progress import show_log
from vidcap.support.text import words
from vidcap.training.trainer import Schedule, stored_network, train

FINE_TUNING_RATE, FINE_TUNING_STEPS = 0.0005, 120
REWARDED_DRAWS = 5


def key_steps(file, videos):
    """Their speech begins with a mark, so that the captioner can keep their terse style apart."""
    for number, row in enumerate(csv.DictReader(read_text(file).splitlines())):
        video, caption = row["VideoUrl"].partition("v=")[2], row["Key steps"].replace(";", " and ")
        if video in videos and words(caption):
            speech = f"keywords {row['Sentence']}".replace(" '", "'").replace(" n't", "n't")
            yield Segment(str(number), f"{video} key steps", (caption,), number, number + 1, speech)


def tuned_for_cider(captioner, state, segments, job):
    """One more pass over the videos."""
    network = stored_network(lambda: captioner._network(state), state)
    network.prepare(merge=False)
    tokenizer, loss_of = captioner._tokenizer(), self_critical_loss(captioner, state)
    examples = [captioner._example(tokenizer, state, steps) for steps in runs_of_steps(segments)]

    def loss(numbers, _):
        return sum(loss_of(network, examples[number]) for number in numbers)

    optimiser = MuonAndAdam(dict(network.named_parameters()), FINE_TUNING_RATE, FINE_TUNING_STEPS)
    schedule = Schedule(FINE_TUNING_STEPS, captioner.batch_size, 20)
    # Scored by its age, the last checkpoint is kept, so that no development video chooses.
    return state | train(network, optimiser, loss, len(examples), lambda: optimiser.steps, schedule, job)


def self_critical_loss(captioner, state):
    """REINFORCE on CIDEr with the model's own IDF. A step's mean reward is the baseline (Luo 2020)."""
    tokenizer, consensus = captioner._tokenizer(), Consensus(state["idf"])

    def reward(drawn, true):
        ours, theirs = (tokenizer.decode(each).split() for each in (drawn, true))
        wanted = consensus._tf_idf(theirs)
        cosines = sum(weight * wanted.get(ngram, 0) for ngram, weight in consensus._tf_idf(ours).items())
        return cosines * np.exp(-((len(ours) - len(theirs)) ** 2) / (2 * SIGMA**2))

    def loss(network, example):
        steps = sample(network, example.video, REWARDED_DRAWS, 1)
        drawn = [[[*each[at % len(each)].tokens, END] for each in steps] for at in range(REWARDED_DRAWS)]
        rewards = torch.tensor([[*map(reward, each, example.targets())] for each in drawn]).float()
        encoded = [each.repeat(REWARDED_DRAWS, 1) for each in network.encode([example.video])]
        with patch.object(network, "encode", return_value=encoded):  # Once for all the draws.
            losses = network.caption_losses([example.video] * REWARDED_DRAWS, drawn)
        return losses @ (rewards - rewards.mean(0)).flatten().to(losses.device)

    return loss


def main(results, transcripts, reviewed, work, *wanted):
    show_log()
    whole, dev = train_and_dev(results)
    training, captioner = fifth(whole), small_captioner(samples=20)

    def job(name):
        return Job(checkpoint=work / f"{name}.safetensors")

    def baseline():
        return captioner.fit(training, dev, job("baseline")), dev

    def surrounding_speech_untrained():
        return baseline()[0], surrounded(dev, transcripts)

    def surrounding_speech():
        longer, longer_dev = (surrounded(each, transcripts) for each in (training, dev))
        return captioner.fit(longer, longer_dev, job("surrounding_speech")), longer_dev

    def with_key_steps():
        both = [*training, *key_steps(reviewed, by_video(whole))]
        two_epochs = len([*runs_of_steps(both)])
        longer = replace(captioner, steps=two_epochs, evaluate_every=two_epochs)
        return longer.fit(both, dev, job("key_steps")), dev

    def self_critical():
        return tuned_for_cider(captioner, baseline()[0], training, job("self_critical")), dev

    rows = {}
    for trial in (baseline, surrounding_speech_untrained, surrounding_speech, self_critical, with_key_steps):
        file = work / f"{trial.__name__}.json"
        if not file.exists() and (trial.__name__ in wanted or not wanted):
            state, inputs = trial()
            loaded = captioner.load(state)
            draws = captioner.draw(loaded, [replace(each, captions=()) for each in inputs])
            captions = zip(firsts(draws), map(loaded.consensus, draws), strict=True)
            file.write_text(json.dumps(dict(zip((each.id for each in inputs), captions, strict=True))))
        if file.exists():
            rows[trial.__name__] = json.loads(file.read_text())
    for at, decoding in enumerate(("Greedy", "The consensus of 20 draws")):
        print(decoding)
        report({name: [row[each.id][at] for each in dev] for name, row in rows.items()}, dev, "baseline")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]), *sys.argv[5:])
