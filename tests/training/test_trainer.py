import numpy as np
import pytest
import torch
from torch import nn

from vidcap.models.base import Job
from vidcap.training import trainer
from vidcap.training.optimisers import Adam, Sgd
from vidcap.training.trainer import Schedule, new_network, train

INPUTS = torch.linspace(-1, 1, 40).view(10, 4).sin()


def small_network():
    return nn.Sequential(nn.Linear(4, 8), nn.Dropout(0.3), nn.Linear(8, 1))


def run(job, scores, steps=12, patience=None, seen=None, average_over=2):
    network = new_network(small_network, job.seed).cpu()
    scores = iter(scores)

    def loss(numbers, generator):
        if seen is not None:
            seen.append(numbers.tolist())
        return (network(INPUTS[numbers]) - generator.random()).square().mean()

    schedule = Schedule(steps, batch_size=5, evaluate_every=3, patience=patience, average_over=average_over)
    return train(
        network, Adam(network.parameters(), 0.01), loss, len(INPUTS), lambda: next(scores), schedule, job
    )


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[key], second[key]) for key in first)


def test_the_seed_decides_the_result():
    assert same(run(Job(seed=1), range(4)), run(Job(seed=1), range(4)))
    assert not same(run(Job(seed=1), range(4)), run(Job(seed=2), range(4)))


def test_each_epoch_sees_every_example_once_in_a_new_order():
    seen = []
    run(Job(), range(4), seen=seen)
    first, second = seen[0] + seen[1], seen[2] + seen[3]
    assert sorted(first) == sorted(second) == list(range(10))
    assert first != second


def test_it_stops_early_and_keeps_the_best_weights():
    stopped = run(Job(), [1, 5, 5, 4, 9], steps=30, patience=2)
    assert [point["step"] for point in stopped["curve"]] == [3, 6, 9, 12]
    assert same({**stopped, "curve": 0}, {**run(Job(), [1, 5], steps=6), "curve": 0})


@pytest.mark.parametrize("scores", [[1, 2, 3, 4], [9, 2, 3, 4]])
def test_a_resumed_training_equals_an_uninterrupted_one(tmp_path, monkeypatch, scores):
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    job = Job(checkpoint=tmp_path / "checkpoint")
    with pytest.raises(StopIteration):
        run(job, scores[:2])
    seen = []
    assert same(run(job, scores[2:], seen=seen), run(Job(), scores))
    assert len(seen) == 6


def test_the_kept_weights_are_an_average_that_does_not_disturb_training():
    first, second = (run(Job(), [1], steps=steps, average_over=1) for steps in (1, 2))
    averaged = run(Job(), [1], steps=2, average_over=5)
    for key in averaged.keys() - {"curve"}:
        np.testing.assert_allclose(averaged[key], (first[key] + second[key]) / 2, atol=1e-7)
    assert run(Job(), range(4), average_over=5)["curve"] == run(Job(), range(4), average_over=1)["curve"]


def test_a_damaged_checkpoint_costs_only_time(tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"half a file")
    assert same(run(Job(checkpoint=tmp_path / "checkpoint"), range(4)), run(Job(), range(4)))


def test_adam_is_torchs():
    ours, theirs = (nn.Parameter(INPUTS.clone()) for _ in range(2))
    optimiser, peer = (
        Adam([ours], 0.1, l2=0.01),
        torch.optim.Adam([theirs], 0.1, (0.9, 0.98), weight_decay=0.01),
    )
    for number in range(5):
        theirs.grad = INPUTS.roll(number)
        peer.step()
        with torch.no_grad():
            optimiser.step([INPUTS.roll(number)], number)
    torch.testing.assert_close(ours, theirs)


def test_l2_spares_biases_and_gains():
    matrix, vector = torch.ones(2, 2), torch.ones(2)
    Adam([matrix, vector], rate=0.1, l2=0.01).step([torch.zeros(2, 2), torch.zeros(2)], 0)
    torch.testing.assert_close((matrix, vector), (torch.full((2, 2), 0.9), torch.ones(2)))


def test_sgd_clips_gathers_momentum_and_halves_its_rate():
    weights = torch.zeros(2)
    optimiser = Sgd([weights], rate=0.1, momentum=0.9, clip=1.0, halve_every=1)
    optimiser.step([torch.tensor([3.0, 4.0])], 0)
    torch.testing.assert_close(weights, torch.tensor([-0.06, -0.08]))
    optimiser.step([torch.tensor([0.1, 0.0])], 1)
    torch.testing.assert_close(weights, torch.tensor([-0.06 - 0.05 * 0.64, -0.08 - 0.05 * 0.72]))
