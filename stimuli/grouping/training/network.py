"""The network of `cues.py`: a small U-Net, trained from random weights on fresh scenes."""

import warnings
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from amodal.common.console import say
from amodal.stimuli.grouping.cues import SIDE, network_input
from amodal.stimuli.grouping.training.material import Material
from amodal.stimuli.grouping.training.scenes import Composer

WIDTHS = (16, 48, 64, 96, 128)  # channels, from half of the picture's size down
BATCH, RATE = 16, 4e-3
_POINTED = 0.25  # the share of scenes with a user's point


def _layer(before: int, after: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        pairs = list(zip((4, *WIDTHS), WIDTHS, strict=False))
        self.down = nn.ModuleList(_layer(a, b, 2) for a, b in pairs)
        self.along = nn.ModuleList(_layer(b, b) for b in WIDTHS)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairs[1:])
        self.up = nn.ModuleList(_layer(a, a) for a in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 2 * 4, 3, 1, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        levels = []
        for down, along in zip(self.down, self.along, strict=True):
            x = down(x)
            levels.append(x := x + along(x))
        for i in range(len(WIDTHS) - 2, -1, -1):
            x = self.up[i](levels[i] + functional.interpolate(self.narrow[i](x), scale_factor=2))
        return functional.pixel_shuffle(self.head(x), 2)


def example(material: Material, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The input, and the true figure and contour. With a point, only that object is figure."""
    pointed = rng.random() < _POINTED
    count = rng.choice([1, 2, 3], p=[0.3, 0.4, 0.3] if pointed else [0.88, 0.09, 0.03])
    scene, point = Composer(material, rng, SIDE, SIDE).scene(count), None
    figure = np.sum(scene.masks, axis=0)
    if pointed and len(inside := np.argwhere((own := scene.masks[rng.integers(count)]) > 0.9)):
        y, x = inside[rng.integers(len(inside))] / SIDE
        figure, point = own, (x, y)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    contour = np.max([cv2.morphologyEx(m, cv2.MORPH_GRADIENT, cross) for m in scene.masks], axis=0)
    return network_input(scene.pixels, point), np.stack([figure, contour]).clip(0, 1)


def train(material: Material, steps: int, out: Path) -> None:
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.05)
    scores = []
    for step in range(1, steps + 1):
        batch = zip(*(example(material, rng) for _ in range(BATCH)), strict=True)
        seen, true = (torch.from_numpy(np.stack(part)) for part in batch)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(seen.contiguous(memory_format=torch.channels_last))
        logits = logits.float().contiguous()
        chances = logits.sigmoid()
        overlap = (2 * (chances * true).sum((2, 3)) + 1) / ((chances + true).sum((2, 3)) + 1)
        loss = 4 * functional.binary_cross_entropy_with_logits(logits, true) - overlap.mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        scores.append(overlap[:, 0].mean().item())
        if step % 250 == 0 or step == steps:
            say(f"Step {step} of {steps}: overlap {np.mean(scores[-250:]):.3f}")
            _export(network, out)


def _export(network: Network, out: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        sample = (torch.zeros(1, 4, SIDE, SIDE),)
        torch.onnx.export(network, sample, out, opset_version=13, dynamo=False)
