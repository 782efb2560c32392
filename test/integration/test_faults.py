"""What cusym does with files that it may not read, replace or own."""

import os
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from support import BUILD, CUSYM, FAULTY, FIXED, cusym, reports, run, write

IS_ROOT = os.geteuid() == 0
needs_root = pytest.mark.skipif(not IS_ROOT, reason="only root can give files to others")
GROUP = 4242
ACL = "system.posix_acl_access"


def unprivileged(*args, status, groups=(GROUP,)):
    """Runs cusym as one who is bound by permissions, which root is not."""
    if not IS_ROOT:
        return cusym(*args, status=status)
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    return run(*drop, CUSYM, *args, status=status, extra_groups=groups)


def test_an_unreadable_folder_is_an_error():
    write("open/a.cu", "void g() {}\n")
    folder = write("secret/b.cu", FAULTY).parent
    folder.chmod(0)
    assert "secret" in unprivileged(status=2).stderr
    unprivileged("--exclude", "secret", status=0)
    folder.chmod(0o700)


@pytest.mark.parametrize("name", [".clang-tidy", ".cusym.yaml", "host.cpp"])
def test_an_unreadable_file_is_an_error(name):
    write("a.cu", "void g() {}\n")
    write(name, "\n").chmod(0)
    assert name in unprivileged(status=2).stderr


@pytest.mark.parametrize("name", ["include", "include/h.cuh"])
def test_a_failure_to_read_is_not_cached(name):
    write("include/h.cuh", "__device__ int x;\n")
    write("src/a.cu", '#include "h.cuh"\nvoid f() { x = 1; }\n')
    Path(name).chmod(0)
    unprivileged("src", "--", "-Iinclude", status=2)
    Path(name).chmod(0o700)
    assert len(reports(unprivileged("src", "--", "-Iinclude", status=1))) == 1


@needs_root
def test_fix_keeps_the_group_of_anothers_file():
    file = write("a.cu", FAULTY)
    os.chown(file, 1234, GROUP)
    file.chmod(0o664)
    unprivileged("--fix", status=0)
    assert (file.read_text(), file.stat().st_gid) == (FIXED, GROUP)


@needs_root
def test_fix_leaves_a_file_that_would_lose_its_group():
    file = write("a.cu", FAULTY)
    os.chown(file, 0, GROUP)
    assert "group" in unprivileged("--fix", status=2, groups=()).stderr
    assert file.read_text() == FAULTY and os.listdir() == ["a.cu"]


def acl(user):
    """Lets `user` write as well as the owner, in the kernel's format."""
    entries = [(0x01, 6, -1), (0x02, 6, user), (0x04, 4, -1), (0x10, 6, -1), (0x20, 4, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_fix_keeps_the_acl_or_its_absence():
    listed, plain = write("a.cu", FAULTY), write("b.cu", FAULTY)
    try:
        os.setxattr(listed, ACL, acl(os.getuid()))
    except OSError:
        pytest.skip("this file system has no ACLs")
    os.setxattr(".", "system.posix_acl_default", acl(os.getuid()))
    cusym("--fix", status=0)
    assert os.getxattr(listed, ACL) == acl(os.getuid()) and ACL not in os.listxattr(plain)


@needs_root
def test_fix_changes_no_file_if_one_cannot_be_replaced():
    write("h.cuh", "extern __device__ int x;\n")
    files = [
        write("a.cu", '#include "h.cuh"\n' + FAULTY),
        write("b.cu", '#include "h.cuh"\nint g() {\n  return x;\n}\n'),
    ]
    before = [file.read_text() for file in files]
    os.chown(files[1], 1234, GROUP)
    files[1].chmod(0o666)
    os.chown(".", 1234, GROUP)
    Path().chmod(0o777 | stat.S_ISVTX)
    assert "no file was changed" in unprivileged("--fix", "--", "-rdc=true", status=2).stderr
    assert [file.read_text() for file in files] == before
    assert sorted(os.listdir()) == ["a.cu", "b.cu", "h.cuh"]


def test_fix_clears_up_after_a_run_that_was_killed(interrupt):
    file = write("a.cu", FAULTY)
    cusym("--fix", **interrupt(signal.SIGKILL, "write", 1, Path.cwd()))
    assert len(os.listdir()) == 2 and file.read_text() == FAULTY
    cusym("--fix", status=0)
    assert os.listdir() == ["a.cu"]


def test_a_closed_pipe_leaves_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "scratch/x", "").parent))
    write("a.cu", FAULTY)
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([CUSYM, "--no-cache"], stdout=writer, stderr=writer)
    os.close(writer)
    assert ended.returncode == -signal.SIGPIPE and os.listdir(tmp_path / "scratch") == ["x"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_temporary_file(number, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "scratch/x", "").parent))
    write("a.cu", '#include "pipe.h"\n')
    os.mkfifo("pipe.h")
    # Opening the pipe waits until the parser does, and the output ends after the clearing up.
    command = [CUSYM, "--no-cache"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, open("pipe.h", "w"):
        assert len(os.listdir(tmp_path / "scratch")) == 2
        process.send_signal(number)
        process.communicate()
    assert os.listdir(tmp_path / "scratch") == ["x"]


def test_no_program_looks_for_libraries_in_the_working_directory():
    programs = [*BUILD.glob("bin/cusym*"), *BUILD.glob("lib/*.so")]
    assert CUSYM in programs
    for program in programs:
        for line in run("readelf", "-d", program, status=0).stdout.splitlines():
            if "PATH)" in line:
                folders = line.partition("[")[2].removesuffix("]").split(":")
                assert all(folder.startswith(("/", "$ORIGIN")) for folder in folders), program
