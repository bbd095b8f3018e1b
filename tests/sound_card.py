"""A sound card that is a file: the real sounddevice and PortAudio play into it, through ALSA."""

import ctypes.util

import numpy as np
from xdriver import lacking

RATE_HZ = 48_000
CARD = """
pcm.!default {{
    type plug
    slave {{
        pcm {{ type file; slave.pcm {{ type null }}; file "{path}"; format raw }}
        format FLOAT_LE; rate {rate}; channels 1
    }}
}}
"""
NO_CARD = "pcm.!default { type hw; card absent }"  # PortAudio aborts on an empty file


def sound_card(folder, plugged=True):
    """The environment in which a program finds this card alone, or none."""
    if not ctypes.util.find_library("portaudio"):
        lacking("libportaudio2")
    card = CARD.format(path=folder / "heard.raw", rate=RATE_HZ)
    (folder / "alsa.conf").write_text(card if plugged else NO_CARD, encoding="utf-8")
    return {"ALSA_CONFIG_PATH": str(folder / "alsa.conf")}


def tones(folder):
    """The samples of each sound that the last program to open the card has played."""
    heard = np.fromfile(folder / "heard.raw", np.float32)
    loud = np.flatnonzero(abs(heard) > 1e-6)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > RATE_HZ / 100) + 1)
    return [heard[run[0] : run[-1] + 1] for run in runs if len(run)]
