"""PsychoPy's own flip, with the display-link handler that it has on macOS. Prints what is kept."""

from types import SimpleNamespace

from amodal.experiment.window.toolkit import macos
from amodal.experiment.window.window import psychopy_window

with psychopy_window((200, 200), (0, 0, 0)) as win:
    backend, dispatch = win.backend, win.winHandle.dispatch_events
    for alive in (True, False):
        handler = backend.refreshEventHandlerMacOS = SimpleNamespace(frameLock=None)

        def dispatch_and_call(handler=handler, alive=alive):
            dispatch()
            handler.frameLock = handler.frameLock and not alive

        win.winHandle.dispatch_events = dispatch_and_call
        macos.drop_dead_display_link(backend)
        win.flip()
        print("kept" if hasattr(backend, "refreshEventHandlerMacOS") else "dropped")
