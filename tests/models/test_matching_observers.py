"""The matching task's observers, on objects and poses of their own."""

import numpy as np
import pytest

from amodal.common.errors import InputError
from amodal.models.matching import encoders, library, network, recognition, synthesis
from amodal.models.matching.registry import resolve
from amodal.stimuli.objects.categories import CATEGORIES, member
from amodal.stimuli.objects.pictures import Solid


def pairs(count, same):
    names, rng = list(CATEGORIES), np.random.default_rng(5)
    return [
        (member(names[i % 10], rng), member(names[(i + 3 * (not same)) % 10], rng))
        for i in range(count)
    ]


def seen(mesh, seed, occluded=False):
    rng = np.random.default_rng(seed)
    return synthesis.imagined(Solid(mesh), rng.uniform(-35, 35, 3), occluded, rng)


def test_hypotheses_are_near_the_object_and_never_one_of_the_trials_own():
    trials = pairs(10, same=True)
    trials.append((library.known(60)[3], trials[0][0]))  # one that it knows, and one shown twice
    category = {mesh.code: i % 10 for i, mesh in enumerate(library.known(60))}
    category |= {mesh.code: i for i, pair in enumerate(trials[:10]) for mesh in pair}
    hits = []
    for pair, found in zip(trials, library.nearest(trials, 60, 3), strict=True):
        assert not {m.code for m in pair} & {m.code for own in found for m in own}
        hits += [category[m.code] == category[n[0].code] for m, n in zip(pair, found, strict=True)]
    assert np.mean(hits) >= 0.9


def test_the_search_beats_random_guesses_on_a_known_function():
    def best(seed, guided):
        rng, guesses = np.random.default_rng(seed), np.empty((0, 4))
        aim = np.r_[0.375, rng.random(3)]
        for _ in range(30):
            distances = np.linalg.norm(guesses - aim, axis=1)
            known = slice(None) if guided else slice(0)
            guess = synthesis.next_guess(guesses[known], distances[known], 4, 1e-3, rng)
            guesses = np.vstack([guesses, guess])
        return np.linalg.norm(guesses - aim, axis=1).min()

    guided, random = (np.mean([best(seed, own) for seed in range(6)]) for own in (True, False))
    assert guided < 0.4 * random


def test_neither_place_has_an_advantage():
    ((first, second),) = pairs(1, same=True)
    run = [
        synthesis.run(seen(first, 0, True), shapes, True, 35, encoders.pixels, 9, [1])
        for shapes in (([first], [second]), ([second], [first]), ([first], [first]))
    ]
    assert np.all(run[0]) and run[0] == [-value for value in run[1]] and not np.any(run[2])


@pytest.mark.slow
def test_under_cloth_it_is_above_chance_improves_and_needs_the_target():
    trials, found = pairs(16, same=False), []
    for i, shapes in enumerate(library.nearest(trials, 200, 3)):
        targets = [seen(mesh, i, occluded=True) for mesh in trials[i]]
        found.append(
            [synthesis.run(t, shapes, True, 35, encoders.pixels, 20, [i]) for t in targets]
        )
    right = np.sign(found) == np.array([1, -1])[:, None]  # the same hypotheses, either target
    assert right[..., -1].mean() >= 0.9 and right[..., -1].mean() > right[..., 0].mean() + 0.15


def test_the_bottom_up_evidence_follows_from_correlations():
    pictures = np.random.default_rng(0).integers(0, 255, (4, 3, 8, 8), np.uint8)
    found = recognition.bottom_up(pictures, encoders._unit)
    for trial, evidence in zip(pictures, found, strict=True):
        first, second = 1 - np.corrcoef(trial.reshape(3, -1))[0, 1:]
        assert evidence == pytest.approx((second - first) / (first + second), abs=1e-5)


def test_a_read_out_that_is_learned_on_other_objects_beats_the_plain_comparison():
    trials = [
        [seen(a, 3 * i), seen(a, 3 * i + 1), seen(b, 3 * i + 2)]
        for i, (a, b) in enumerate(pairs(60, same=False))
    ]
    rng = np.random.default_rng(0)

    def cluttered(pictures):
        """Most of each vector says nothing of the object."""
        return np.hstack([encoders.pixels(pictures), rng.normal(size=(len(pictures), 5))])

    plain = recognition.bottom_up(np.array(trials), lambda own: encoders._unit(cluttered(own)))
    tuned = recognition.fine_tuned(np.array(trials), False, 35, cluttered, 80)
    assert (np.array(plain) > 0).mean() < 0.65 and (np.array(tuned) > 0).mean() > 0.75


@pytest.mark.slow
@pytest.mark.skipif(not network.installed(), reason="it needs the extra `vision`")
@pytest.mark.filterwarnings("ignore")
def test_the_networks_maps_are_those_of_another_implementation():
    import re

    import torch
    from safetensors.torch import load_file
    from transformers import ResNetConfig, ResNetModel

    def theirs(name):
        name = re.sub(r"^(conv|bn)1", r"embedder.embedder.\1", name)
        name = re.sub(r"layer(\d)\.", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers.", name)
        name = re.sub(r"\.(conv|bn)(\d)", lambda m: f".layer.{int(m[2]) - 1}.{m[1]}", name)
        name = name.replace("downsample.0", "shortcut.conv").replace("downsample.1", "shortcut.bn")
        return name.replace(".conv.", ".convolution.").replace(".bn.", ".normalization.")

    sizes = {"layer_type": "basic", "depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512]}
    model, stored = ResNetModel(ResNetConfig(**sizes)).eval(), load_file(network.weights_file())
    model.load_state_dict({theirs(k): v for k, v in stored.items() if not k.startswith("fc")})
    picture = seen(pairs(1, True)[0][0], 0)
    mean, sd = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    given = torch.tensor((picture / 255 - mean) / sd).float()[None]
    expected = model(given, output_hidden_states=True).hidden_states[1:]
    for found, own in zip(network.feature_maps(picture[None]), expected, strict=True):
        assert found == pytest.approx(own.detach().numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("models", "settings", "message"),
    [
        ("elastica", [], "no observer. Name synthesis, "),
        ("bottom-up", [], r"needs the extra amodal\[vision\]"),
        ("none", ["formlet.count=3"], "with one of synthesis.iterations"),
        (None, ["synthesis.runs=0"], "from 1 to 100"),
    ],
)
def test_a_wrong_name_or_setting_says_what_is_right(monkeypatch, models, settings, message):
    monkeypatch.setattr(network, "installed", lambda: False)
    assert [observer.name for observer in resolve()] == ["synthesis-pixels"]
    with pytest.raises(InputError, match=message):
        resolve(models, settings)
