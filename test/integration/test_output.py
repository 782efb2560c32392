"""Formats, the baseline, and the terminal."""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
from sarif_pydantic import Sarif
from support import CUSYM, FAULTY, FIXED, ROOT, cusym, reports, write

AWKWARD = "a b/ü,%\n::error::.cu"


def test_json_edits_make_the_fix():
    write(AWKWARD, FAULTY)
    write("bad.cu", "int broken(")
    report = json.loads(cusym("--format=json", status=2).stdout)
    (finding,) = report["findings"]
    assert (finding["file"], finding["line"], finding["variable"]) == (AWKWARD, 3, "x")
    assert [failure["file"] for failure in report["failures"]] == ["bad.cu"]
    text = FAULTY
    for edit in reversed(finding["fix"]["edits"]):
        text = text[: edit["offset"]] + edit["text"] + text[edit["offset"] + edit["length"] :]
    assert text == FIXED


def test_sarif_is_valid_and_counts_characters():
    write(AWKWARD, FAULTY.replace("  x", "/*é*/x"))
    (run,) = Sarif.model_validate_json(cusym("--format=sarif", status=1).stdout).runs
    (result,) = run.results
    place = result.locations[0].physical_location
    assert place.artifact_location.uri == "a%20b/%C3%BC%2C%25%0A%3A%3Aerror%3A%3A.cu"
    assert (place.region.start_column, place.region.end_column) == (6, 7)
    assert result.rule_id in [rule.id for rule in run.tool.driver.rules]
    assert result.partial_fingerprints and result.fixes


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_very_long_line_is_shown_in_part(form):
    padding = "/* " + "é" * 3000 + " */"
    write("a.cu", f"__device__ int x;\nvoid f() {{ {padding} x = 1; {padding} }}\n")
    shown = cusym(f"--format={form}", status=1).stdout
    line = next(line for line in shown.splitlines() if "é" in line)
    assert "a.cu:2:6019" in shown and "\ufffd" not in line and "Ã" not in line
    assert line.count("...") == 2 and line.count("é") < 200
    if form == "text":
        lines = shown.splitlines()
        assert lines[lines.index(line) + 1].index("^") == line.index("x = 1")


def test_paths_stay_text_in_ci_formats():
    write(AWKWARD, FAULTY)
    (line,) = cusym("--format=github", status=1).stdout.splitlines()
    assert line.startswith("::warning file=a b/ü%2C%25%0A%3A%3Aerror%3A%3A.cu,line=3,col=3,")
    (issue,) = json.loads(cusym("--format=gitlab", status=1).stdout)
    assert issue["location"] == {"path": AWKWARD, "lines": {"begin": 3}}
    assert not any(line.startswith("::") for line in cusym(status=1).stdout.splitlines())


def test_baseline_hides_only_old_findings():
    file = write("src/a.cu", FAULTY)
    cusym("--write-baseline=known.json", status=0)
    write(file, "\n\n" + FAULTY.replace("  x", "\tx"))
    assert "1 more in the baseline" in cusym("--baseline=../known.json", cwd="src", status=0).stderr
    write(file, FAULTY + "void g() {\n  x = 1;\n}\n")
    assert reports(cusym("--baseline=known.json", status=1)) == [("a.cu", 6, "host-write")]
    cusym("--baseline=known.json", "--fix", status=1)
    assert "h_x" not in file.read_text()
    assert "stale" not in cusym("--baseline=known.json", "--checks=-*-write", status=0).stderr
    write(file, FIXED)
    assert "stale baseline entry" in cusym("--baseline=known.json", status=0).stderr


@pytest.mark.parametrize(
    "options",
    [
        ["a.cu"],
        ["--exclude=sub"],
        ["--checks=-*-read"],
        ["--allow-errors", "--", "-Dsampled=("],
        [],
    ],
)
def test_writing_a_baseline_keeps_what_the_run_did_not_look_for(options):
    write("h.cuh", "static __device__ int y;\ntemplate <class T> T peek() { return y; }\n")
    write("a.cu", FAULTY + '#include "h.cuh"\n')
    write("sub/b.cu", '#include "../h.cuh"\nint sampled() { return y + peek<int>(); }\n')
    write("sub/c.cu", "__device__ int z;\n#ifdef MORE\nint more() { return z; }\n#endif\n")
    cusym("--write-baseline=known.json", "--all-configurations", status=0)
    write("a.cu", FIXED + '#include "h.cuh"\n')
    cusym("--write-baseline=known.json", *options, status=0)
    entries = json.loads(Path("known.json").read_text())["findings"]
    assert [entry["file"] for entry in entries] == ["h.cuh", "sub/b.cu", "sub/c.cu"]


def test_baseline_of_format_1_still_opens():
    write("a.cu", FAULTY)
    shutil.copy(ROOT / "test/integration/data/baseline-1.json", "known.json")
    assert "1 more in the baseline" in cusym("--baseline=known.json", status=0).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"cusymBaseline": 2}', "newer cusym"), ("[]", "not a baseline"), ("{", "not valid JSON")],
)
def test_bad_baseline(content, message):
    write("a.cu", FAULTY)
    assert message in cusym("--baseline", write("known.json", content), status=2).stderr


def test_incomplete_baseline_is_not_written():
    write("a.cu", FAULTY + "int broken(")
    cusym("--write-baseline=known.json", status=2)
    assert not Path("known.json").exists()


def on_terminal(**environment):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **environment}
    result = subprocess.run([CUSYM, "--no-cache"], stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    assert result.returncode == 1
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode()


def test_colour_and_progress_are_for_terminals():
    write("a.cu", FAULTY)
    write("b.cu", "")
    shown = on_terminal()
    assert "35mwarning" in shown and "1 of 2 files" in shown
    plain = on_terminal(NO_COLOR="1")
    assert "warning" in plain and "35m" not in plain
    piped = cusym("--no-cache", status=1)
    assert "\033" not in piped.stdout + piped.stderr
