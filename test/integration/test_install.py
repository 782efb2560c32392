"""An installed folder, with its CMake function and its pre-commit hook."""

import os
import shutil
import sys
from pathlib import Path

from support import BUILD, EXAMPLE, EXAMPLE_FAULTS, FAULTY, ROOT, copy_example, reports, run, write


def test_a_program_without_its_headers_says_so():
    Path("bin").mkdir()
    shutil.copy(BUILD / "bin/cusym", "bin")
    assert "headers are missing" in run("bin/cusym", write("a.cu", FAULTY), status=2).stderr


def test_a_moved_installation_gives_cmake_targets():
    shutil.copytree(EXAMPLE, "project")
    run("cmake", "--install", BUILD, "--prefix", Path("first").resolve(), status=0)
    prefix = Path("first").rename("moved here").resolve()
    run("cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", status=0)
    checked = run("cmake", "--build", "build", "--target", "cusym-check")
    assert checked.returncode != 0 and reports(checked) == EXAMPLE_FAULTS
    for target in ["cusym-fix", "cusym-check", "blur"]:
        run("cmake", "--build", "build", "--target", target, status=0)


def test_pre_commit_hook(tmp_path, monkeypatch):
    copy_example()
    monkeypatch.setenv("PATH", f"{BUILD}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    pre_commit = [sys.executable, "-m", "pre_commit"]
    run(*pre_commit, "validate-manifest", ROOT / ".pre-commit-hooks.yaml", status=0)
    run("cmake", "-B", "build", status=0)
    assert reports(run(*pre_commit, "run", "--all-files", status=1)) == EXAMPLE_FAULTS
    run("cusym", "--fix", status=0)
    run(*pre_commit, "run", "--all-files", status=0)
