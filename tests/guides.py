"""Following a guide in the docs as a user would, with real keys in a real window."""

import re
import shlex

from xdriver import virtual_screen


def follow(page, amodal, tmp_path, trials=12, key="Return"):
    """The page's first section, whose pilot has these trials. Gives the folder and the output."""
    guide = page.read_text("utf-8").split("\n## ")[1]
    folder, printed = tmp_path, ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL):
        if language == "yaml":
            (folder / block.split()[1]).write_text(block)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                folder /= arguments[0]
            elif arguments[0] != "run":
                printed += amodal(*arguments, cwd=folder).stdout
            else:
                with virtual_screen((1280, 720)) as desktop:
                    desktop.start(*arguments, cwd=folder)
                    desktop.confirm("page 1")
                    for trial in range(1, trials + 1):
                        desktop.confirm(f"trial {trial}", key=key)
                    desktop.confirm("page")
                    desktop.finish()
    return folder, printed
