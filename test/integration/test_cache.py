"""The cache is never stale, and serves a copy of the project too."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import CUSYM, FAULTY, FIXED, cusym, database, reports, run, write

GUARDED = '#include "config.h"\n#if WANTED\n' + FAULTY + "#endif\n"
FLAGS = ["--", "-Ifirst", "-Isecond"]


def entries(cache):
    """An entry that is written again is a new file."""
    return {path: path.stat().st_ino for path in cache.iterdir()}


def test_second_run_parses_nothing(cache):
    write("a.cu", FAULTY)
    cusym(status=1)
    before = entries(cache)
    cusym(status=1)
    assert before == entries(cache)
    assert any(path.suffix == ".result" for path in before)


def test_every_input_counts(cache):
    write("a.cu", GUARDED)
    header = write("second/config.h", "#define WANTED 0\n")
    cusym(*FLAGS, status=0)
    times = header.stat()
    write(header, "#define WANTED 1\n")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    cusym(*FLAGS, status=1)
    write("first/config.h", "")
    cusym(*FLAGS, status=0)
    cusym(*FLAGS, "-DWANTED", status=1)
    write(".clang-tidy", "Checks: -cuda-symbol-host-write\n")
    cusym(*FLAGS, "-DWANTED", status=0)


def test_a_changed_toolkit_header_counts(cache):
    write("a.cu", GUARDED)
    write("second/config.h", "")
    cusym(*FLAGS, status=0)
    header = write("first/cuda_runtime.h", "#include_next <cuda_runtime.h>\n#define WANTED 1\n")
    cusym(*FLAGS, status=1)
    write(header, "#include_next <cuda_runtime.h>\n")
    cusym(*FLAGS, status=0)


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"?" * 9])
def test_survives_damage(cache, damage):
    write("a.cu", FAULTY)
    expected = cusym(status=1).stdout
    assert any(cache.glob("*.result"))
    for path in cache.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert cusym(status=1).stdout == expected


def test_survives_concurrent_runs(cache):
    for name in "ab":
        write(f"{name}.cu", FAULTY)
    runs = [subprocess.Popen([CUSYM], stdout=subprocess.PIPE, text=True) for _ in range(4)]
    (output,) = {run.communicate()[0] for run in runs}
    assert [run.returncode for run in runs] == [1] * 4
    assert output.count("warning") == 2 and cusym(status=1).stdout == output


@pytest.mark.parametrize("call", ["write", "rename"])
def test_survives_a_kill_while_it_is_written(cache, call, interrupt):
    for name in "ab":
        write(f"{name}.cu", FAULTY)
    cusym(**interrupt(signal.SIGKILL, call, 1, cache))
    assert reports(cusym(status=1)) == [("a.cu", 3, "host-write"), ("b.cu", 3, "host-write")]


def test_survives_a_folder_that_cannot_be_made(cache):
    write(cache, "a file")
    write("a.cu", FAULTY)
    assert len(reports(cusym(status=1))) == 1


def test_a_full_disk_costs_no_result_and_no_source(cache):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))

    file = write("a.cu", FAULTY)
    assert len(reports(cusym(status=1, preexec_fn=limit_file_size))) == 1
    assert "no file was changed" in cusym("--fix", status=2, preexec_fn=limit_file_size).stderr
    assert file.read_text() == FAULTY and os.listdir() == ["a.cu"]


def test_is_bounded_and_optional(cache, monkeypatch):
    write("a.cu", FAULTY)
    cusym("--no-cache", status=1)
    assert not cache.exists()
    monkeypatch.setenv("CUSYM_CACHE_MB", "1")
    cusym(status=1)
    assert 0 < sum(path.stat().st_size for path in Path(cache).iterdir()) <= 2**20


def test_shards_divide_the_findings():
    for name in "abc":
        write(f"{name}.cu", FAULTY)
    shards = [cusym(f"--shard={number}/2", status=1) for number in (1, 2)]
    assert sorted(reports(shards[0]) + reports(shards[1])) == reports(cusym(status=1))


def test_notices_that_a_header_it_only_asked_about_is_gone(cache):
    write("a.cu", '#if !__has_include("config.h")\n' + FAULTY + "#endif\n")
    header = write("config.h", "")
    cusym(status=0)
    header.unlink()
    cusym(status=1)


def test_notices_that_a_folder_link_leads_elsewhere(cache):
    write("a.cu", '#include "current/h.cuh"\n')
    for version in ("one", "two"):
        write(f"{version}/h.cuh", FAULTY)
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(version)
        assert cusym(status=1).stdout.startswith(f"{version}/h.cuh")


def move_to(folder, monkeypatch):
    shutil.copytree(".", folder)
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("build", [None, "build", "../{}-build"])
def test_serves_a_copy_at_another_path(cache, tmp_path, monkeypatch, build):
    def check(*options, status=1):
        if build:
            folder = build.format(Path.cwd().name)
            flags = f"-I{Path.cwd()}/include -I{Path(folder).resolve()}"
            database({"src/a.cu": flags}, f"{folder}/compile_commands.json")
            options = (*options, "-p", folder)
        return cusym(*options, status=status).stdout

    write("include/h.cuh", "#include <vector>\n" + FAULTY)
    write("src/a.cu", '#include "h.cuh"\n')
    expected, before = check(), entries(cache)
    move_to(tmp_path / "a-longer-name", monkeypatch)
    assert check() == expected and entries(cache) == before
    check("--fix", status=0)
    assert Path("include/h.cuh").read_text().endswith(FIXED)
    assert (tmp_path / "work/include/h.cuh").read_text().endswith(FAULTY)


def test_a_copy_that_differs_is_parsed(cache, tmp_path, monkeypatch):
    write("a.cu", GUARDED)
    write("second/config.h", "#define WANTED 0\n")
    cusym(*FLAGS, status=0)
    move_to(tmp_path / "copy", monkeypatch)
    write("first/config.h", "#define WANTED 1\n")
    cusym(*FLAGS, status=1)


def test_a_path_in_the_code_does_not_move(cache, tmp_path, monkeypatch):
    line = f'x = sizeof("{Path.cwd()}/data");'
    write("a.cu", FAULTY.replace("x = 1;", line))
    expected = cusym("--diff", status=1).stdout
    move_to(tmp_path / "copy", monkeypatch)
    assert cusym("--diff", status=1).stdout == expected


def test_a_header_filter_may_tell_copies_apart(cache, tmp_path, monkeypatch):
    write(".clang-tidy", "Checks: cuda-symbol-*\nHeaderFilterRegex: /wanted/\n")
    write("h.cuh", FAULTY)
    write("a.cu", '#include "h.cuh"\n')
    run("git", "init", status=0)
    cusym(status=0)
    move_to(tmp_path / "wanted", monkeypatch)
    cusym(status=1)
