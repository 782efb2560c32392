"""A team's day: settings, other people's code, and paths in reports."""

import json
from pathlib import Path

import pytest
from support import FAULTY, FIXED, commit, cusym, database, reports, run, write

WRITE = [("a.cu", 3, "host-write")]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("lib", ["a.cu"]),
        ("/lib", ["a.cu", "c.cu"]),
        ("lib/**", ["a.cu", "c.cu"]),
        ("./lib/", ["a.cu", "c.cu"]),
        ("*/c.cu", ["a.cu", "b.cu", "c.cu"]),
        ("**/[bc].cu", ["a.cu"]),
    ],
)
def test_excludes_as_gitignore_would(glob, left):
    for name in ("src/a.cu", "lib/deep/b.cu", "src/lib/c.cu"):
        write(name, FAULTY)
    assert [file for file, _, _ in reports(cusym("--exclude", glob, status=1))] == left


@pytest.mark.parametrize(
    ("folder", "mark", "text"),
    [
        ("other", ".cusym.yaml", "Exclude: [other/**]"),
        ("other", ".gitignore", "other/"),
        ("other", "other/pyvenv.cfg", ""),
        ("out/_deps/dep-src", "out/CMakeCache.txt", ""),
        ("subprojects/dep-1.0", "subprojects/dep.wrap", ""),
        ("part/other", "part/.cusym.yaml", "Exclude: other"),
    ],
)
def test_other_peoples_code_is_checked_and_fixed_only_if_named(folder, mark, text):
    theirs = [write(f"{folder}/b.cu", FAULTY), write(f"{folder}/h.cuh", FAULTY)]
    write("a.cu", FAULTY)
    write("c.cu", f'#include "{folder}/h.cuh"\n')
    write(mark, text)
    commit()
    cusym("--fix", status=0)
    assert [file.read_text() for file in theirs] == [FAULTY, FAULTY]
    assert Path("a.cu").read_text() == FIXED
    for named in (folder, *theirs):
        cusym(named, status=1)
    cusym(cwd=folder, status=1)


def test_fixes_nothing_outside_the_repository():
    header = write("../sdk/h.cuh", FAULTY)
    linked = write("../sdk/b.cu", FAULTY)
    write("a.cu", '#include "../sdk/h.cuh"\n')
    Path("b.cu").symlink_to(linked)
    commit()
    clone = write("clone/c.cu", FAULTY)
    run("git", "init", "clone", status=0)
    result = cusym("--fix", "--exclude", "b.cu", status=1)
    assert reports(result) == [("h.cuh", 3, "host-write")] and "outside the" in result.stderr
    assert [file.read_text() for file in (header, linked, clone)] == [FAULTY] * 3


@pytest.mark.parametrize("repositories", [[], ["project"], ["sdk"], ["project", "sdk"]])
@pytest.mark.parametrize("paths", [[], ["src/a.cu"]])
def test_fixes_the_headers_of_the_project_and_no_others(repositories, paths):
    theirs = write("sdk/h.cuh", FAULTY)
    own = write("project/include/own.cuh", "__device__ int y;\nvoid g() { y = 1; }\n")
    write("project/src/a.cu", '#include "h.cuh"\n#include "own.cuh"\n')
    for folder in repositories:
        commit(folder)
    cusym("--fix", *paths, "--", "-I../sdk", "-Iinclude", cwd="project", status=1)
    assert theirs.read_text() == FAULTY and "cudaMemcpyToSymbol" in own.read_text()


@pytest.mark.parametrize("word", ["a.cu", "src", "--diff", "--exclude=src"])
def test_what_is_no_compiler_flag_is_refused_among_them(word):
    files = [write("a.cu", FAULTY), write("src/b.cu", FAULTY)]
    assert "must come before '--'" in cusym("--fix", "--", "-DX", word, status=2).stderr
    assert [file.read_text() for file in files] == [FAULTY] * 2
    cusym("a.cu", "--", "-I", "src", "-c", "a.cu", status=1)


@pytest.mark.parametrize("options", [["a.cu"], ["--exclude", "b.cu"], ["--shard", "1/2"]])
def test_a_shared_variable_is_not_converted_in_a_part_of_the_program(options):
    write("a.cu", FAULTY)
    write("b.cu", "extern __device__ int x;\nint g() { return x; }\n")
    cusym("--fix", *options, status=1)
    assert Path("a.cu").read_text() == FAULTY
    cusym("--fix", status=0)


def test_checks_what_is_tracked_or_generated_although_git_would_ignore_it():
    write("a.cu", FAULTY)
    commit()
    write(".gitignore", "*.cu\nbuild/\n")
    assert reports(cusym(status=1)) == WRITE
    write("build/b.cu", FAULTY)
    database({"build/b.cu": ""})
    assert reports(cusym(status=1)) == [("b.cu", 3, "host-write")]


def test_settings_hold_from_any_folder():
    write("src/a.cu", "#include <both.h>\n")
    write("inc/both.h", "#if A && B\n" + FAULTY + "#endif\n")
    database({"src/a.cu": "-DA"}, "elsewhere/compile_commands.json")
    write(".cusym.yaml", "\ufeffBuildDir: elsewhere\r\nFlags: -DB -Iinc\r\n")
    cusym(cwd="src", status=1)
    write(".cusym.yaml", "BuildDir: elsewhere\nFlags: [-DB, -Iinc]\nBaseline: known.json\n")
    cusym("--write-baseline", "known.json", status=0)
    assert "1 more in the baseline" in cusym(cwd="src", status=0).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Exclud: [a]", "unknown key 'Exclud'"),
        ("Exclude: {a: b}", "must be a list"),
        ("Exclude: [", ".cusym.yaml:"),
        ("Exclude: ['[']", "cannot exclude"),
        ("BuildDir: none", "configure the build"),
    ],
)
def test_bad_settings_name_their_cause(text, message):
    write("a.cu", FAULTY)
    write(".cusym.yaml", text)
    assert message in cusym(status=2).stderr


def test_reports_for_a_code_host_name_files_from_the_top():
    write("src/a.cu", FAULTY)
    commit()
    assert "file=src/a.cu," in cusym("--format=github", cwd="src", status=1).stdout
    gitlab = json.loads(cusym("--format=gitlab", cwd="src", status=1).stdout)
    assert gitlab[0]["location"]["path"] == "src/a.cu"
    sarif = json.loads(cusym("--format=sarif", cwd="src", status=1).stdout)
    result = sarif["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a.cu"
    assert "['x' is declared here](0)" in result["message"]["text"]
    patch = cusym("--diff", cwd="src", status=1).stdout
    for folder in (".", "src"):
        write("src/a.cu", FAULTY)
        run("git", "apply", input=patch, cwd=folder, status=0)
        assert Path("src/a.cu").read_text() == FIXED
