"""The .deb, the tarball and an installed folder."""

import os
import shutil
import sys
from pathlib import Path

from support import BUILD, EXAMPLE, EXAMPLE_FAULTS, FAULTY, ROOT, copy_example, reports, run, write


def test_packages_are_complete_and_run_where_they_are_unpacked():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd(), status=0)
    (deb,), (tarball,) = Path().glob("*.deb"), Path().glob("*.tar.gz")
    run("ar", "x", deb, status=0)
    assert "llvm" not in run("tar", "xOf", "control.tar.gz", "./control", status=0).stdout
    for archive, folder in [("data.tar.gz", Path("deb")), (tarball, Path("tar"))]:
        folder.mkdir()
        run("tar", "xf", archive, "-C", folder, status=0)
        (prefix,) = folder.iterdir()
        for name in [
            *["bin/cusym-clangd", "bin/cusym-clang-tidy", "lib/cusym-plugin.so"],
            *["lib/cusym-tidy.so", "share/man/man1/cusym.1", "share/doc/cusym/licenses/llvm.txt"],
        ]:
            assert (prefix / name).exists()
        run(prefix / "bin/cusym", write("a.cu", FAULTY), status=1)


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
