"""The window that every task shares. `canvas`, `ink`, `events` and `timing` need no screen."""
