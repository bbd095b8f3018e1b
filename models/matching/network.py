"""The features of ResNet-18, pretrained on ImageNet. It needs the extra `vision`.

He, Zhang, Ren and Sun (2016), with the weights of Wightman, Touvron and Jégou (2021).
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from amodal.common.errors import InputError

MODEL = "timm/resnet18.a1_in1k"
_FILE = "model.safetensors"
_MEAN, _SD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None]


def installed() -> bool:
    return all(map(find_spec, ("torch", "safetensors", "huggingface_hub")))


@cache
def weights_file() -> str:
    from huggingface_hub import hf_hub_download

    folder = os.environ.get("AMODAL_NETWORK")
    try:
        return str(Path(folder, _FILE).resolve(True)) if folder else hf_hub_download(MODEL, _FILE)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The network {MODEL} could not be loaded ({str(error).splitlines()[0]}). Go online "
            f"once, or set AMODAL_NETWORK to a folder with its {_FILE}."
        ) from None


@cache
def _layers() -> dict[str, tuple[Any, Any]]:
    """Each convolution's weights and bias, with its batch normalisation folded in."""
    from safetensors.torch import load_file

    stored, layers = load_file(weights_file()), {}
    for name in (key[: -len(".weight")] for key, value in stored.items() if value.ndim == 4):
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        scale = stored[f"{norm}.weight"] / (stored[f"{norm}.running_var"] + 1e-5).sqrt()
        shift = stored[f"{norm}.bias"] - scale * stored[f"{norm}.running_mean"]
        layers[name] = stored[f"{name}.weight"] * scale[:, None, None, None], shift
    return layers


def feature_maps(pictures: np.ndarray) -> list[np.ndarray]:
    """[picture, channel, row, column] after each of its four stages, from 8-bit greys."""
    import torch
    from torch.nn.functional import conv2d, max_pool2d

    def convolved(x: Any, name: str, stride: int = 1) -> Any:
        weight, bias = _layers()[name]
        return conv2d(x, weight, bias, stride, weight.shape[-1] // 2)

    def block(x: Any, name: str, stride: int) -> Any:
        past = convolved(x, f"{name}.downsample.0", 2) if stride == 2 else x
        inner = convolved(x, f"{name}.conv1", stride).relu()
        return (convolved(inner, f"{name}.conv2") + past).relu()

    threads, maps = torch.get_num_threads(), []
    torch.set_num_threads(1)  # sums must not depend on the number of cores
    try:
        x = torch.from_numpy((pictures[:, None].astype(np.float32) / 255 - _MEAN) / _SD)
        x = max_pool2d(convolved(x, "conv1", 2).relu(), 3, 2, 1)
        for stage in range(1, 5):
            x = block(block(x, f"layer{stage}.0", min(stage, 2)), f"layer{stage}.1", 1)
            maps.append(x.numpy())
    finally:
        torch.set_num_threads(threads)
    return maps
