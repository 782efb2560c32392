"""The wheel in dist/, installed as a user would, and the CI recipes of examples/project."""

import os
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from lsp import Client
from support import (
    BUILD,
    CUDA,
    EXAMPLE,
    EXAMPLE_FAULTS,
    FAULTY,
    ROOT,
    copy_example,
    reports,
    run,
    write,
)

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]


@pytest.fixture(scope="module")
def wheel():
    (made,) = ROOT.glob("dist/*.whl")
    return made


def install(folder, requirement):
    run(sys.executable, "-m", "venv", "--without-pip", folder, status=0)
    run(*PIP, "--python", folder / "bin/python", "install", requirement, status=0)
    return folder / "bin"


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("with space") / "venv", f"{wheel}[cuda]")


@pytest.fixture
def bare(monkeypatch):
    """Gives the start of a command that sees no LLVM, no toolkit, and none of `more`."""
    if run("unshare", "-rm", "true").returncode:
        pytest.skip("this system allows no namespace in which to hide folders")
    for name in ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDACXX", "CONDA_PREFIX", "VIRTUAL_ENV"]:
        monkeypatch.delenv(name, raising=False)

    def command(*more):
        patterns = [
            "usr/lib/llvm-*",
            "usr/lib/*/libLLVM*",
            "usr/lib/*/libclang*",
            "usr/local/cuda*",
        ]
        hidden = [path for pattern in patterns for path in Path("/").glob(pattern)]
        hidden += [CUDA / "include", BUILD / "share", BUILD / "conda/lib/clang"]
        hidden += [BUILD / "package", *more]
        script = """while [ "$1" != -- ]; do
            if [ -d "$1" ]; then mount -t tmpfs none "$1"
            elif [ -f "$1" ]; then mount --bind /dev/null "$1"; fi
            shift
        done; shift; exec "$@" """
        return ["unshare", "-rm", "sh", "-ec", script, "sh", *hidden, "--"]

    return command


def test_wheel_is_small_and_whole(wheel):
    assert wheel.stat().st_size <= 60e6
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        for end in ["licenses/llvm.txt", "licenses/zstd.txt", "cusymConfig.cmake", "nvfunctional"]:
            assert any(name.endswith(end) for name in names), end
        binaries = [name for name in names if "/bin/" in name]
        assert len(binaries) == 3
        for content in map(archive.read, binaries):
            assert bytes(ROOT) not in content and bytes(BUILD) not in content


def test_checks_and_fixes_with_no_llvm_and_no_toolkit(programs, bare):
    copy_example()
    thrust = "#include <thrust/device_vector.h>\nvoid g() { thrust::device_vector<int> v(2); }\n"
    write("src/sort.cu", FAULTY + thrust)
    faults = [*EXAMPLE_FAULTS, ("sort.cu", 3, "host-write")]
    cusym = [*bare(), programs / "cusym"]
    tidy = [*bare(), programs / "cusym-clang-tidy", "src/blur.cu", "src/sort.cu"]
    checked = run(*cusym, "--verbose", status=1)
    assert reports(checked) == faults and "site-packages/nvidia/" in checked.stderr
    assert reports(run(*tidy, status=0)) == faults
    run(*cusym, "--fix", status=0)
    run(*cusym, status=0)
    run(*tidy, "--warnings-as-errors=*", status=0)


def test_gives_a_diagnostic_over_lsp(programs, bare):
    file = write("a.cu", "#include <vector>\n" + FAULTY)
    run(*bare(), programs / "cusym", "init", status=0)
    with Client(*bare(), programs / "cusym-clangd") as client:
        found = [d for d in client.show(file) if d["code"] != "unused-includes"]
        assert [d["code"] for d in found] == ["cuda-symbol-host-write"]
        assert "cudaMemcpyToSymbol" in client.fixed_text(file, found[0])


def test_says_how_to_get_the_headers_of_cuda(wheel, bare, tmp_path):
    folder = install(tmp_path / "venv", wheel)
    write("a.cu", FAULTY)
    advice = "pip install nvidia-cuda-runtime nvidia-cuda-crt nvidia-cuda-cccl"
    assert advice in run(*bare(), folder / "cusym", status=2).stderr
    assert advice in run(*bare(), folder / "cusym-clang-tidy", "a.cu", status=2).stderr
    assert advice in run(*bare(), folder / "cusym", "init", status=0).stderr
    run(*PIP, "--python", folder / "python", *advice.split()[1:], status=0)
    run(*bare(), folder / "cusym", status=1)


def test_says_how_to_get_the_cxx_library(programs, bare):
    write("quiet.cu", "int main() {}\n")
    lacking = [*bare("/usr/include/c++"), "env", "PATH=/usr/bin"]
    assert "apt install g++" in run(*lacking, programs / "cusym", status=2).stderr
    tidy = run(*lacking, programs / "cusym-clang-tidy", "quiet.cu", status=1)
    assert "apt install g++" in tidy.stdout


def recipes():
    github = yaml.safe_load((EXAMPLE / "ci/github.yml").read_text())["jobs"]
    gitlab = yaml.safe_load((EXAMPLE / "ci/gitlab.yml").read_text())
    (first,) = gitlab.pop(".with-cusym")["before_script"]
    # A GitLab job has a container to itself; here a virtual environment stands for it.
    container = 'python3 -m venv "$RUNNER_TEMP/job"; echo "$RUNNER_TEMP/job/bin" >>"$GITHUB_PATH"'
    return [
        *([step["run"] for step in job["steps"] if "run" in step] for job in github.values()),
        *([container, first, *job["script"]] for job in gitlab.values()),
    ]


@pytest.mark.parametrize("steps", recipes(), ids=["github", "github-tidy", "gitlab", "gitlab-tidy"])
def test_ci_recipe_fails_until_the_code_is_fixed(wheel, bare, tmp_path, steps):
    copy_example()
    added = write(tmp_path / "path", "")

    def step(script, **options):
        path = ":".join([*added.read_text().splitlines(), os.environ["PATH"]])
        runner = {"CUSYM_WHEEL": wheel, "RUNNER_TEMP": tmp_path, "GITHUB_PATH": added, "PATH": path}
        return run(*bare(), "bash", "-ec", script, env=os.environ | runner, **options)

    checks = [script for script in steps if "--format" in script or "cusym-clang-tidy" in script]
    for script in steps[: -len(checks)]:
        step(script, status=0)
    assert step(checks[0]).returncode != 0
    step("cusym --fix", status=0)
    for script in checks:
        step(script, status=0)
