"""cusym-clang-tidy, on projects as nvcc builds them."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import BUILD, FAULTY, FIXED, LLVM, cusym, database, reports, run, write

TIDY = BUILD / "bin/cusym-clang-tidy"
NVCC_FLAGS = "-gencode arch=compute_90,code=sm_90 -Xcompiler=-fPIC --extended-lambda -DWANTED"
WRITE = [("a.cu", 3, "host-write")]


@pytest.fixture(autouse=True)
def project(isolated):
    write("a.cu", FAULTY + "#ifndef WANTED\n#error\n#endif\n")
    write("host.cpp", "#include <cstddef>\nint *p = 0;\n")
    database({"a.cu": NVCC_FLAGS, "host.cpp": NVCC_FLAGS})


@pytest.mark.parametrize(
    "words",
    [
        ["a.cu"],
        ["./a.cu", "-p", "build"],
        ["--p=build/compile_commands.json", "a.cu"],
        ["a.cu", "--", *NVCC_FLAGS.split()],
        ["@words"],
    ],
)
def test_reads_the_commands_of_nvcc(words):
    write("words", "-p build a.cu")
    assert reports(run(TIDY, *words, status=0)) == WRITE


def test_reads_a_translated_database_too():
    cusym("compdb", status=0)
    assert reports(run(TIDY, "-p", "build/cusym", "a.cu", "host.cpp", status=0)) == WRITE


def test_reads_every_command_of_a_file():
    write("b.cu", "#ifdef SECOND\n" + FAULTY + "#endif\n")
    entries = [
        {"directory": os.getcwd(), "file": "b.cu", "command": f"nvcc {flag} -c b.cu"}
        for flag in ["-DFIRST", "-DSECOND"]
    ]
    write("build/compile_commands.json", json.dumps(entries))
    assert reports(run(TIDY, "b.cu", status=0)) == [("b.cu", 4, "host-write")]


@pytest.mark.parametrize("flags", [[], ["--", "-std=c++20"]])
def test_is_still_clang_tidy(flags):
    result = run(TIDY, "--checks=modernize-use-nullptr", "host.cpp", *flags, status=0)
    assert "[modernize-use-nullptr]" in result.stdout


def test_follows_the_configuration():
    write(".clang-tidy", "Checks: '-*,modernize-use-nullptr,-cuda-symbol-*'\n")
    assert reports(run(TIDY, "a.cu", status=0)) == []
    write(".clang-tidy", "Checks: '-*,modernize-use-nullptr'\n")
    assert reports(run(TIDY, "a.cu", status=0)) == WRITE
    assert reports(run(TIDY, "--checks=-*,misc-static-assert", "a.cu", status=0)) == []
    assert "cusym-clang-tidy --verify-config" in cusym("init", status=0).stdout
    run(TIDY, "--verify-config", status=0)
    assert reports(run(TIDY, "--warnings-as-errors=*", "a.cu", status=1)) == WRITE


def test_names_a_database_that_it_cannot_read():
    assert "nowhere" in run(TIDY, "-p", "nowhere", "a.cu", status=2).stderr
    write("build/compile_commands.json", "[")
    assert "compile_commands.json" in run(TIDY, "a.cu", status=2).stderr


@pytest.mark.parametrize("other", ["missing.cu", "build"])
def test_fails_on_a_file_that_it_cannot_check(other):
    assert other in run(TIDY, "a.cu", other, status=2).stderr


def test_reads_files_that_the_database_lacks():
    write("plain.c", "void *v;\nint *f(void) { return v; }\n")
    assert reports(run(TIDY, "plain.c", "a.cu", status=0)) == WRITE
    assert reports(run(TIDY, write("a.inl", FAULTY), status=0)) == [("a.inl", 3, "host-write")]


def test_checks_and_fixes_under_run_clang_tidy():
    script = shutil.which(f"run-clang-tidy-{LLVM}") or "run-clang-tidy"
    command = [script, "-p", "build", f"-clang-tidy-binary={TIDY}"]
    assert reports(run(*command, "-warnings-as-errors=*", status=1)) == WRITE
    run(
        *command,
        "-fix",
        f"-clang-apply-replacements-binary=clang-apply-replacements-{LLVM}",
        status=0,
    )
    assert Path("a.cu").read_text().startswith(FIXED)
