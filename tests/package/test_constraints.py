import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def applying(lines, system):
    where = dict(zip(("sys_platform", "platform_machine"), system.split(), strict=True))
    where["platform_release"] = "23"
    return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(where)]


@pytest.mark.parametrize("system", ["linux x86_64", "win32 AMD64", "darwin arm64", "darwin x86_64"])
def test_the_constraints_pin_every_requirement_by_name_and_version_alone(repo, system):
    lines = (repo / "constraints.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line)] == []
    project = tomllib.loads((repo / "pyproject.toml").read_text("utf-8"))
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["dev"]
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in applying(lines, system)}
    for requirement in applying(wanted + project["build-system"]["requires"], system):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
