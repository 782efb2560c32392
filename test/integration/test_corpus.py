"""The command finds each marked line, and repairs a case to its expected file.

With CUSYM_UPDATE=1 the expected files are written instead; review them with git diff.
"""

import os
import shutil
from pathlib import Path

import pytest
from support import CORPUS, case_id, cases, check, files_of, reports

ALL = cases(
    "core", "field", "rewrite", "shapes", "report-only", "program", "dialect", "legal", "near-miss"
)


def marked(case):
    return {
        (file.name, number)
        for file in files_of(case)
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if line.endswith("// BUG")
    }


def contents(case):
    return [file.read_text() for file in files_of(case)]


def copy_of(case, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if case.is_dir():
        shutil.copytree(case, target, dirs_exist_ok=True)
    else:
        shutil.copyfile(case, target)
    return target


@pytest.mark.parametrize("case", ALL, ids=case_id)
def test_finds_and_repairs(case):
    copy = copy_of(case, Path(case.name))
    assert {(file, line) for file, line, _ in reports(check("cli", copy))} == marked(case)

    status = check("cli", copy, "--fix").returncode
    expected = CORPUS / "repaired" / case_id(case)
    if os.environ.get("CUSYM_UPDATE") and marked(case) and status == 0:
        copy_of(copy, expected)
    if not expected.exists():
        assert status == bool(marked(case))
        # Of a field case's several faults, some may have a fix.
        assert contents(copy) == contents(case) or case.parent.name == "field"
        return
    assert status == 0
    assert contents(copy) == contents(expected)
    again = check("cli", copy, "--fix")
    assert (again.returncode, again.stdout, contents(copy)) == (0, "", contents(expected))
