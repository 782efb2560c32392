"""The packages, and the recipes of examples/project run against them."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from support import BUILD, LLVM, ROOT, reports, run

EXAMPLE = ROOT / "examples/project"
FAULTS = [("blur.cu", 15, "suspicious-copy"), ("blur.cu", 17, "invalid-argument")]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder, status=0)
    (deb,) = folder.glob("*.deb")
    run("dpkg", "-x", deb, folder / "root", status=0)
    return folder


@pytest.fixture
def project(packages, monkeypatch):
    """A copy of the example under git, with the unpacked .deb on PATH."""
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    run("git", "init", status=0)
    run("git", "add", ".", status=0)
    monkeypatch.setenv("PATH", f"{packages}/root/usr/bin:{os.environ['PATH']}")
    return packages / "root/usr"


def test_packages_are_complete(packages):
    (deb,), (tarball,) = packages.glob("*.deb"), packages.glob("*.tar.gz")
    depends = run("dpkg-deb", "-f", deb, "Depends", status=0).stdout
    assert f"libclang-cpp{LLVM}" in depends and f"libclang-common-{LLVM}-dev" in depends
    for listing in (run("dpkg", "-c", deb).stdout, run("tar", "tf", tarball).stdout):
        for name in ["bin/cusym-clangd", "lib/cusym-plugin.so", "man1/cusym.1", "cusym_nvcc.h"]:
            assert name in listing


def test_a_moved_installation_gives_cmake_targets():
    shutil.copytree(EXAMPLE, "project")
    run("cmake", "--install", BUILD, "--prefix", Path("first").resolve(), status=0)
    prefix = Path("first").rename("moved here").resolve()
    run("cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", status=0)
    checked = run("cmake", "--build", "build", "--target", "cusym-check")
    assert checked.returncode != 0 and reports(checked) == FAULTS
    for target in ["cusym-fix", "cusym-check", "blur"]:
        run("cmake", "--build", "build", "--target", target, status=0)


def recipes():
    github = yaml.safe_load((EXAMPLE / "ci/github.yml").read_text())["jobs"]
    gitlab = yaml.safe_load((EXAMPLE / "ci/gitlab.yml").read_text())
    return [
        *([step["run"] for step in job["steps"] if "run" in step] for job in github.values()),
        *(job["script"] for job in gitlab.values()),
    ]


@pytest.mark.parametrize("steps", recipes())
def test_ci_recipe_fails_until_the_code_is_fixed(project, steps):
    script = "\n".join(steps).replace("clang-tidy-22", f"clang-tidy-{LLVM}")
    installed = script.replace("/usr/lib/", f"{project}/lib/")
    assert run("bash", "-ec", installed).returncode != 0
    run("cusym", "--fix", status=0)
    run("bash", "-ec", installed, status=0)
    if "--load" in script:
        assert run("bash", "-ec", script.replace("/usr/lib/", "/missing/")).returncode != 0


def test_pre_commit_hook(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    pre_commit = [sys.executable, "-m", "pre_commit"]
    run(*pre_commit, "validate-manifest", ROOT / ".pre-commit-hooks.yaml", status=0)
    run("cmake", "-B", "build", status=0)
    assert reports(run(*pre_commit, "run", "--all-files", status=1)) == FAULTS
    run("cusym", "--fix", status=0)
    run(*pre_commit, "run", "--all-files", status=0)
