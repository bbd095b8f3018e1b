import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_the_constraints_pin_every_requirement_by_name_and_version_alone(repo):
    lines = (repo / "constraints.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line)] == []
    pins = dict(line.split(" ;")[0].split("==") for line in lines)
    project = tomllib.loads((repo / "pyproject.toml").read_text("utf-8"))
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["dev"]
    for requirement in map(Requirement, wanted + project["build-system"]["requires"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
