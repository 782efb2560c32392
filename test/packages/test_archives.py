"""The .deb and the tarball in dist/."""

from pathlib import Path

from support import FAULTY, ROOT, run, write


def test_packages_are_complete_and_run_where_they_are_unpacked():
    (deb,), (tarball,) = ROOT.glob("dist/*.deb"), ROOT.glob("dist/*.tar.gz")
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
