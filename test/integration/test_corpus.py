"""The command finds each marked line, and repairs a case to its expected file.

That is in `repaired` if --fix makes the whole repair, and in `suggested` if it takes --fix-notes.
With CUSYM_UPDATE=1 the expected files are written instead; review them with git diff.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import CORPUS, NVCC, case_id, cases, check, files_of, flags_of, run, units_of

ALL = cases(
    "core",
    "beginner",
    "field",
    "rewrite",
    "shapes",
    "report-only",
    "program",
    "dialect",
    "legal",
    "near-miss",
    "review",
    "traps",
    "reach",
    "lifecycle",
    "lifecycle-legal",
    "history",
    "history-legal",
    "memory",
    "memory-legal",
)
# In these folders the fault has several places, and the mark may be on that of a note.
WITH_NOTES = ("reach", "lifecycle", "history")
# In these a case may have several faults, of which only some have a certain fix.
WITH_SEVERAL = ("field", "reach", "report-only", "rewrite", "shapes")
# In these the assumption of a guess does not hold.
MISLEAD = ("traps/", "memory/copy-operands-exchanged")


def marked(case):
    return {
        (file.name, number)
        for file in files_of(case)
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if line.endswith("// BUG")
    }


def places(result, case):
    """The line of each report, or the marked line of one of its notes."""
    found = set()
    for text in re.split(r"^(?=\S+: (?:warning|error): )", result.stdout, flags=re.M)[1:]:
        lines = re.findall(r"^(\S+):(\d+):\d+: ", text, re.M)
        own, *notes = [(Path(file).name, int(line)) for file, line in lines]
        noted = marked(case) & {own, *notes} if case.parent.name in WITH_NOTES else set()
        found |= noted or {own}
    return found


def contents(case):
    return [file.read_text() for file in files_of(case)]


def copy_of(case, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if case.is_dir():
        shutil.copytree(case, target, dirs_exist_ok=True)
    else:
        shutil.copyfile(case, target)
    return target


def remove(case):
    if case.is_dir():
        shutil.rmtree(case)
    case.unlink(missing_ok=True)


@pytest.mark.parametrize("case", ALL, ids=case_id)
def test_finds_and_repairs(case):
    copy = copy_of(case, Path(case.name))
    # Ordinary pointers are used rightly in all the correct programs.
    is_of_memory = case.parent.name == "memory" or not marked(case)
    checks = ["--checks=cuda-memory-*"] * is_of_memory
    assert places(check("cli", copy, *checks), case) == marked(case)

    steps = [("--fix", "repaired"), ("--fix-notes", "suggested")]
    for option, folder in steps:
        result = check("cli", copy, *checks, option)
        assert "would not compile" not in result.stderr
        expected = CORPUS / folder / case_id(case)
        is_kept = marked(case) and (folder == "repaired" or not case_id(case).startswith(MISLEAD))
        is_repaired = bool(is_kept) and result.returncode == 0
        if os.environ.get("CUSYM_UPDATE"):
            for _, each in steps[steps.index((option, folder)) :]:
                remove(CORPUS / each / case_id(case))
            if is_repaired:
                copy_of(copy, expected)
        assert expected.exists() == is_repaired
        if is_repaired:
            assert contents(copy) == contents(expected)
            again = check("cli", copy, *checks, option)
            assert (again.returncode, again.stdout, contents(copy)) == (0, "", contents(expected))
            return
        if option == "--fix" and case.parent.name not in WITH_SEVERAL:
            assert contents(copy) == contents(case)
    # nvcc compiles the whole repairs in test/gpu.
    for unit in units_of(copy) if contents(copy) != contents(case) else []:
        run(NVCC, *flags_of(case), "-cuda", unit, "-o", "out.ii", status=0)


@pytest.mark.parametrize("case", cases("working"), ids=case_id)
def test_leaves_a_program_that_works(case):
    result = check("cli", copy_of(case, Path(case.name)), "--checks=cuda-memory-*", "--diff")
    assert result.stdout == ""
