import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sound_card import RATE_HZ, sound_card, tones

from amodal.experiment.motion import tone

# A sine of amplitude 0.3 under a Hann window of 80 ms: 0.3² × 1/2 × 3/8 × 0.08.
ENERGY = 0.00135


def test_portaudio_plays_each_tone_whole(tmp_path):
    script = (
        "import time; from amodal.experiment.motion.tone import Speaker; s = Speaker()\n"
        "for _ in range(3): s.play(); s.wait(); time.sleep(0.3); assert s.sounded, s.fault\n"
        "s.close()"
    )
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | sound_card(tmp_path), check=True
    )
    heard = tones(tmp_path)
    assert [(each**2).sum() / RATE_HZ for each in heard] == pytest.approx([ENERGY] * 3, rel=0.01)
    assert [len(each) / RATE_HZ for each in heard] == pytest.approx([0.08] * 3, abs=0.001)
    assert abs(np.fft.rfft(heard[0], RATE_HZ)).argmax() == 880


class Drain(Exception):
    pass


class Buffered:
    """A stream that holds 90 ms, as on Windows. Only a drain sounds what it holds at the end."""

    samplerate, stuck, unplugged = 44_100, False, False

    def __init__(self, callback, **_):
        self.callback, self.heard = callback, []

    def start(self):
        if self.unplugged:
            raise OSError("Device unavailable")
        held = []
        while not self.stuck:
            held.append(np.full((441, 1), np.nan))
            try:
                self.callback(held[-1], 441, None, None)
            except Drain:
                self.heard += held
                return
            if len(held) > 9:
                self.heard.append(held.pop(0))

    def abort(self):
        pass


@pytest.fixture
def device(monkeypatch):
    opened = []

    def stream(**settings):
        opened.append(Buffered(**settings))
        return opened[-1]

    library = SimpleNamespace(OutputStream=stream, CallbackStop=Drain)
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    speaker = tone.Speaker()
    (only,) = opened
    return speaker, only


def test_a_device_with_a_long_buffer_sounds_the_whole_tone_at_its_own_rate(device):
    speaker, stream = device
    speaker.play()
    assert speaker.sounded
    assert (np.concatenate(stream.heard) ** 2).sum() / 44_100 == pytest.approx(ENERGY, rel=0.01)


@pytest.mark.parametrize(("how", "fault"), [("stuck", "no sound"), ("unplugged", "unavailable")])
def test_a_tone_that_the_device_does_not_take_has_not_sounded(device, how, fault):
    speaker, stream = device
    setattr(stream, how, True)
    speaker.play()
    assert not speaker.sounded
    speaker.wait()
    assert fault in speaker.fault
