"""Config files as plain data that remembers the file and line of every key.

All values stay text, so `010` is never 8 and `no` never false; the schema gives them their types.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.numbers import could_be_thousands, parse_number
from amodal.common.tables import NoHeader, read_table
from amodal.conditions.schema import Place

LIMIT_MB = 1
TABLE_LIMIT_MB = 5  # a table may list every trial
MAX_DEPTH = 12  # of nesting; far more than any config needs
MAX_VALUES = 20_000  # counted with aliases written out
# Notes, and the names that pandas, R and readr give to row numbers that they have read back.
_NO_SETTING = r"note|comment|remark|(unnamed:_\d+|x|\.\.\.1)$"


@dataclass
class Source:
    """Reads files into one tree, noting where each place came from and each repeated key."""

    lines: dict[Place, tuple[Path, int]] = field(default_factory=dict)
    repeats: list[str] = field(default_factory=list)
    values: int = 0

    def where(self, place: Place) -> tuple[Path, int]:
        """The file and line of a place, or else of the nearest one around it."""
        return self.lines.get(place) or self.where(place[:-1])

    def read_yaml(self, path: Path, place: Place = ()) -> Any:
        content = read_bytes(path, LIMIT_MB)
        self.lines[place] = path, 1
        try:
            depth = 0
            for count, event in enumerate(yaml.parse(content, yaml.SafeLoader)):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                _within_limits(path, event.start_mark.line + 1, depth, count // 2)
            node = yaml.compose(content, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            raise InputError(_syntax_message(path, content, error)) from None
        except yaml.reader.ReaderError as error:
            line = content[: error.position].count(b"\n") + 1
            raise InputError(
                f"{path}, line {line}: this is not UTF-8 text. Save the file as plain text, "
                "with the encoding UTF-8."
            ) from None
        return node and self._plain(node, path, place)

    def read_rows(
        self, path: Path, place: Place, headers: Sequence[Sequence[str]], numeric: Collection[str]
    ) -> list[dict[str, str]]:
        """The filled cells of a table that has the columns of one of the headers."""
        content, faults = read_bytes(path, TABLE_LIMIT_MB), []
        for columns in headers:
            try:
                table = read_table(path, columns, content).noted()
                break
            except NoHeader as error:
                faults.append(error)
        else:
            raise faults[0]
        # Any other unknown column may be a setting that the experimenter expects to take effect.
        frame = table.frame.loc[:, ~table.frame.columns.str.match(_NO_SETTING)]
        for key in frame.columns.intersection(list(numeric)):
            frame = frame.assign(**{key: [_settled(cell, table.marks) for cell in frame[key]]})
        self.lines[place] = path, 1
        self.lines.update({(*place, i): (path, line) for i, line in enumerate(frame.index)})
        return [
            {key: cell for key, cell in row.items() if cell} for row in frame.to_dict("records")
        ]

    def _plain(self, node: yaml.Node, path: Path, place: Place, depth: int = 0) -> Any:
        self.values += 1
        _within_limits(path, node.start_mark.line + 1, depth, self.values)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            for i, child in enumerate(node.value):
                self.lines[*place, i] = path, child.start_mark.line + 1
            return [self._plain(c, path, (*place, i), depth + 1) for i, c in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, child in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{path}, line {line}: a key must be a word. Check the brackets.")
            key = re.sub(r"[ -]", "_", key_node.value.strip().lower())
            if key == "<<" and isinstance(child, yaml.MappingNode):
                merged = self._plain(child, path, place, depth + 1) | merged
            elif key in own:
                first = self.lines[*place, key][1]
                self.repeats.append(f"{path}, line {line}: {key} is on line {first} too; keep one.")
            else:
                self.lines[*place, key] = path, line
                own[key] = self._plain(child, path, (*place, key), depth + 1)
        return merged | own


def _settled(cell: str, marks: set[str]) -> str:
    """A table's number, in a form that needs no knowledge of the rest of its table."""
    if cell in ("NA", "NaN"):  # an empty cell, from R or MATLAB
        return ""
    return str(parse_number(cell, marks)) if len(marks) == 1 and could_be_thousands(cell) else cell


def _within_limits(path: Path, line: int, depth: int, values: int) -> None:
    if depth > MAX_DEPTH or values > MAX_VALUES:
        raise InputError(
            f"{path}, line {line}: more than {MAX_DEPTH} levels or {MAX_VALUES} values. "
            "Is this the right file?"
        )


def _syntax_message(path: Path, content: bytes, error: yaml.MarkedYAMLError) -> str:
    problem, marks = error.problem or "", [m for m in (error.context_mark, error.problem_mark) if m]
    lines = sorted({mark.line + 1 for mark in marks})
    if "'\\t'" in problem:
        return f"{path}, line {lines[-1]}: YAML allows no tab here. Replace it with spaces."
    for number, line in enumerate(content.splitlines()[: lines[-1]], start=1):
        if re.match(rb"[\w -]*:?\xc2\xa0", line):
            return f"{path}, line {number}: YAML allows no no-break space here. Retype the spaces."
    if "escape" in problem or "hexadecimal" in problem:
        mend = "Write paths with / in place of \\, or put them in single quotes."
    else:
        mend = "Check the indentation and brackets, and put quotes around text that holds a colon."
    cause = " ".join(filter(None, (error.context, problem)))
    return f"{path}, line {' to '.join(map(str, lines))}: this is not valid YAML ({cause}). {mend}"
