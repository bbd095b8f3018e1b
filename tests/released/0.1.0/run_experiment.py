"""Start or resume a session. It takes the options of `amodal run`; try --help."""

import sys
from pathlib import Path

from amodal import main

if __name__ == "__main__":
    # The config beside this file, unless a later --config names another.
    main(["run", "--config", str(Path(__file__).with_name("config.yaml")), *sys.argv[1:]])
