"""amodal's window on Windows. Keys are posted to that window alone, as a keyboard's messages."""

import ctypes
from ctypes import wintypes

import psutil
from driver import Driver

WM_KEYDOWN, WM_KEYUP, WM_CHAR = 0x100, 0x101, 0x102
EXTENDED = 0x100
KEYS = {  # the virtual key, and the scan code
    "Return": (0x0D, 0x1C),
    "Escape": (0x1B, 0x01),
    "Up": (0x26, EXTENDED | 0x48),
    "Down": (0x28, EXTENDED | 0x50),
    "KP_8": (0x68, 0x48),  # with Num Lock,
    "KP_Up": (0x26, 0x48),  # and without
    "1": (0x31, 0),  # from a response box's program, which gives no scan code
    "y": (0xE5, 0x15),  # an input method has taken the key, so only its place is known
}


class Windows(Driver):
    def __init__(self, cache):
        super().__init__(cache)
        self.user = ctypes.WinDLL("user32")
        self.user.SetProcessDPIAware()
        self.size = (self.user.GetSystemMetrics(0), self.user.GetSystemMetrics(1))

    def window(self):
        """The window of the amodal that this started, and the label in its title."""
        found = [(None, "")]
        try:  # a virtual environment's python.exe starts the real one
            ours = [self.process, *psutil.Process(self.process.pid).children(recursive=True)]
        except psutil.NoSuchProcess:
            return found[0]

        @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)
        def look(handle, _):
            window, owner = wintypes.HWND(handle), wintypes.DWORD()
            title = ctypes.create_unicode_buffer(200)
            self.user.GetWindowThreadProcessId(window, ctypes.byref(owner))
            self.user.InternalGetWindowText(window, title, len(title))
            if owner.value in [each.pid for each in ours] and title.value.startswith("amodal: "):
                found.append((window, title.value.removeprefix("amodal: ")))
            return True

        self.user.EnumWindows(look, 0)
        return found[-1]

    def press(self, *keys):
        for virtual, scan in map(KEYS.get, keys):
            self._post(WM_KEYDOWN, virtual, scan << 16 | 1)
            self._post(WM_KEYUP, virtual, 3 << 30 | scan << 16 | 1)

    def type(self, text):
        for unit in memoryview(text.encode("utf-16-le")).cast("H"):
            self._post(WM_CHAR, unit, 1)

    def _post(self, message, first, second):
        if window := self.window()[0]:  # a press may have closed it
            self.user.PostMessageW(window, message, wintypes.WPARAM(first), wintypes.LPARAM(second))
