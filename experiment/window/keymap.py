"""From the keys that are pressed to what a study's `input` makes of them."""

from collections.abc import Sequence
from typing import Literal

from amodal.conditions.schema import Input
from amodal.experiment.window.events import Event
from amodal.experiment.window.positions import Key


class Keymap:
    def __init__(self, keys: Input, trial_keys: Sequence[str] = ()) -> None:
        self._keys = keys
        self._roles = [role for role in trial_keys if role != "confirm"]
        self._role_of = {name: role for role in self._roles for name in getattr(keys, role)}

    def event(self, kind: Literal["press", "release"], time_s: float, key: Key) -> Event:
        """Named by the key's role in a trial, or else by its place."""
        used = (name for name in key.names if name in self._role_of or name in self._keys.confirm)
        name = next(used, key.place)
        confirming = name in self._keys.confirm
        # Once the config has given "up" to another key, the Up arrow no longer means it.
        name = self._role_of.get(name, "" if name in self._roles else name)
        return Event(kind, time_s, name, key=key, confirming=confirming)
