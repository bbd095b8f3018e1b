"""The tone that asks for an answer.

`sounddevice.play` would open the device anew for each tone, and abort it once the last sample is
queued, which discards what has not yet sounded. So one stream stays open, and it is left to drain.
"""

import time
from contextlib import suppress
from typing import Any

import numpy as np

PITCH_HZ, DURATION_S, VOLUME = 880, 0.08, 0.3
TAIL_S = 0.1  # of silence, for drivers that drop their last buffer even when asked to drain
PATIENCE_S = 0.5  # a device that has not taken a tone by then is stuck


class Speaker:
    """The default sound device. `fault` says why it does not work, once that is known."""

    def __init__(self) -> None:
        """Opens it, and tries it with a silent tone."""
        self._fault = ""
        self._stream: Any = None
        self._wave, self._sent, self._started_s = np.zeros(0), 0, 0.0
        try:
            import sounddevice

            self._drain = sounddevice.CallbackStop
            self._stream = sounddevice.OutputStream(channels=1, latency="low", callback=self._fill)
        except Exception as error:  # a missing library, no device, or one unplugged: each its own
            self._fail(error)
        self.play(volume=0)
        self.wait()

    @property
    def fault(self) -> str:
        late = time.perf_counter() - self._started_s > DURATION_S + TAIL_S + PATIENCE_S
        if not self._fault and late and self._sent < len(self._wave):
            self._fault = "it takes no sound"
        return self._fault

    @property
    def sounded(self) -> bool:
        """Whether the device has begun the last tone, and has not failed since."""
        return self._sent > 0 and not self.fault

    def play(self, volume: float = VOLUME) -> None:
        """Start the tone, and return at once."""
        if self.fault:
            return
        try:
            self._stream.abort()  # one that has drained must still be stopped before it can start
            rate_hz = self._stream.samplerate
            time_s = np.arange(round(DURATION_S * rate_hz)) / rate_hz
            wave = volume * np.hanning(len(time_s)) * np.sin(2 * np.pi * PITCH_HZ * time_s)
            self._wave, self._sent = np.pad(wave, (0, round(TAIL_S * rate_hz))), 0
            self._stream.start()
            self._started_s = time.perf_counter()
        except Exception as error:
            self._fail(error)

    def wait(self) -> None:
        """Until the device has taken the whole tone, or has failed."""
        while self._sent < len(self._wave) and not self.fault:
            time.sleep(0.005)

    def close(self) -> None:
        with suppress(Exception):  # none was opened, or it is gone
            self._stream.close()

    def _fill(self, out: Any, frames: int, timing: Any, status: Any) -> None:
        part = self._wave[self._sent : self._sent + frames]
        out[:, 0] = np.pad(part, (0, frames - len(part)))
        self._sent += frames
        if self._sent >= len(self._wave):
            raise self._drain

    def _fail(self, error: Exception) -> None:
        self._fault = str(error) or type(error).__name__
