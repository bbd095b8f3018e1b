"""From a config file to a checked config, or to one message that lists all of its faults."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from amodal import tasks
from amodal.common.errors import InputError
from amodal.conditions.faults import explain, value_at
from amodal.conditions.schema import Fault, Place, StudyConfig
from amodal.conditions.source import Source

MAX_LISTED = 40  # faults in one message
MAX_QUOTED = 60  # characters of a faulty key or value


def stored_config(data: Mapping[str, Any]) -> StudyConfig:
    """A resolved config, as a session holds it."""
    config: StudyConfig = tasks.find(data["task"]).load("config").model_validate(data)
    return config


def load_config(path: str | Path) -> StudyConfig:
    path, source = Path(path), Source()
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such config file. Name one with --config, "
            "or make a study folder with `amodal init FOLDER`."
        )
    data = source.read_yaml(path)
    if not isinstance(data, dict):
        raise InputError(
            f"{path}, line 1: a config holds lines like `seed: 1` and `conditions: FILE`. "
            "If this is a conditions file, name it under conditions in the config."
        )
    task = str(data.get("task", tasks.DEFAULT)).strip().lower()
    if not tasks.exists(task):
        fault = f"is not a task; write {' or '.join(tasks.names())}"
        raise InputError(_message(source, data, ("task",), fault))
    model: type[StudyConfig] = tasks.find(task).load("config")
    data["task"] = task
    messages = _read_conditions(source, data, model)
    folders = [source.where(("conditions",))[0].parent, path.parent]
    check = partial(model.model_validate, context={"find_file": partial(_find_file, folders)})
    try:
        config = check(data)
        faults = list(config.faults())
    except ValidationError as error:
        faults = list(explain(error, model))
        if messages:  # the conditions are unread, and that is said already
            faults = [fault for fault in faults if fault[0] != ("conditions",)]
        faults += _faults_of_the_rest(check, data, [place for place, _ in faults])
    faults.sort(key=lambda fault: source.where(fault[0]))
    messages += source.repeats + [_message(source, data, *fault) for fault in faults]
    if len(messages) > MAX_LISTED:
        messages[MAX_LISTED:] = [f"... and {len(messages) - MAX_LISTED} more."]
    if messages:
        raise InputError("\n".join(dict.fromkeys(messages)))
    return config


def _read_conditions(source: Source, data: dict[str, Any], model: type[StudyConfig]) -> list[str]:
    """Put the list from a conditions file in place of its name. Returns what went wrong."""
    name, place = data.get("conditions"), ("conditions",)
    if not isinstance(name, str):
        return []
    try:
        path = _find_file([source.where(place)[0].parent], name)
    except FileNotFoundError as error:
        return [_message(source, data, place, str(error))]
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            rows = source.read_yaml(path, place)
        else:
            row = get_args(model.model_fields["conditions"].annotation)[0]
            fields = row.model_fields
            required = [key for key, field in fields.items() if field.is_required()]
            numeric = [key for key, field in fields.items() if _is_number(field.annotation)]
            rows = source.read_rows(path, place, getattr(row, "HEADERS", [required]), numeric)
    except InputError as error:
        return [str(error)]
    data["conditions"] = rows
    return []


def _is_number(kind: Any) -> bool:
    return kind in (int, float) or any(map(_is_number, get_args(kind)))


def _find_file(folders: list[Path], name: str, kind: str = "file") -> Path:
    relative = Path(name.replace("\\", "/"))
    places = list(dict.fromkeys((folder / relative).resolve() for folder in folders))
    found = [place for place in places if (place.is_file() if kind == "file" else place.is_dir())]
    if len(found) > 1:
        raise ValueError(f"could be {found[0]} or {found[1]}; rename one")
    if not found:
        raise FileNotFoundError(f"is not a {kind} ({' or '.join(map(str, places))}); mend the path")
    return found[0]


def _faults_of_the_rest(check: Any, data: dict[str, Any], faulty: list[Place]) -> Iterator[Fault]:
    """Check the study as a whole without its faulty keys, so that one run lists every fault."""
    conditions = data.get("conditions")
    if not isinstance(conditions, list):
        return
    lost = {place[1] for place in faulty if place[0] == "conditions" and len(place) > 1}
    kept = [i for i in range(len(conditions)) if i not in lost]
    rest = {key: dict(value) if isinstance(value, dict) else value for key, value in data.items()}
    for section, *keys in faulty:
        if keys and isinstance(group := rest.get(str(section)), dict):
            group.pop(keys[0], None)
        else:
            rest.pop(str(section), None)
    try:
        config = check(rest | {"conditions": [conditions[i] for i in kept]})
    except ValidationError:
        return
    for place, text in config.faults():
        if place[0] == "conditions" and len(place) > 1:
            place = ("conditions", kept[int(place[1])], *place[2:])
        yield place, text


def _message(source: Source, data: Any, place: Place, text: str) -> str:
    path, line = source.where(place)
    key = next((str(step) for step in reversed(place) if isinstance(step, str)), "the config")
    value = " ".join(str(value_at(data, place) or "").split())
    shown = key[:MAX_QUOTED]
    if value:
        shown += f": {value[:MAX_QUOTED]}{'…' * (len(value) > MAX_QUOTED)}"
    return f"{path}, line {line}: `{shown}` {text.rstrip('.')}."
