"""Puts the study that `amodal init` copies inside the package. pyproject.toml has all else."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class WithStudy(build_py):
    def run(self) -> None:
        package = Path(self.build_lib, "amodal")
        shutil.rmtree(package, ignore_errors=True)  # or an earlier build's files would be shipped
        super().run()
        shutil.copytree("studies", package / "studies")
        for name in ("config.yaml", "run_experiment.py"):
            shutil.copy(name, package)


setup(cmdclass={"build_py": WithStudy})
