"""How the tests run each front end and read what it says."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "test/corpus"
EXAMPLE = ROOT / "examples/project"
EXAMPLE_FAULTS = [("blur.cu", 15, "invalid-argument"), ("blur.cu", 17, "invalid-argument")]
BUILD = Path(os.environ.get("CUSYM_BUILD_DIR", ROOT / "build"))
LLVM = os.environ.get("CUSYM_LLVM_VERSION", "22")
CUSYM = BUILD / "bin/cusym"
NVCC = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
CUDA = Path(NVCC).resolve().parent.parent
CLANG_FLAGS = ["-std=c++17", f"--cuda-path={CUDA}", f"-isystem{CUDA}/include/cccl"]
TIDY = [f"clang-tidy-{LLVM}", f"--load={BUILD}/lib/cusym-tidy.so", "--checks=-*,cuda-symbol-*"]
PLUGIN = [f"clang++-{LLVM}", f"-fplugin={BUILD}/lib/cusym-plugin.so"]
REPORT = re.compile(r"^(.+?):(\d+):\d+: (?:warning|error): .*\[cuda-(?:symbol-)?([a-z-]+)", re.M)

FAULTY = "__device__ int x;\nvoid f() {\n  x = 1;\n}\n"
FIXED = (
    "__device__ int x;\nvoid f() {\n  const int h_x = 1;\n"
    "  cudaMemcpyToSymbol(x, &h_x, sizeof(h_x));\n}\n"
)


def run(*command, status=None, **options):
    """Runs a command that must end with `status`, or one of a tuple, or at least not crash."""
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, errors="replace", **options
    )
    # A program that a signal ends has a negative status, and a shell makes that 128 or more.
    wanted = range(128) if status is None else status if isinstance(status, tuple) else (status,)
    assert result.returncode in wanted, result.stdout[-2000:] + result.stderr
    return result


def cusym(*args, **options):
    return run(CUSYM, *args, **options)


def agreed(*args):
    """The findings and failures of a run, which must be the same without shortcuts."""

    def outcome(*options):
        result = json.loads(cusym("--format=json", *options, *args, status=(0, 1, 2)).stdout)
        return result["findings"], result["failures"]

    result = outcome()
    assert result == outcome("--no-shortcuts")
    return result


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def copy_example():
    """Makes the working directory a checkout of the example project."""
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    run("git", "init", status=0)
    run("git", "add", ".", status=0)


def commit(folder="."):
    for words in (["init"], ["add", "-A"], ["commit", "-ma"]):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        run("git", *identity, *words, cwd=folder, status=0)


def database(commands, name="build/compile_commands.json"):
    """Writes a database from a map of files to flags."""
    entries = [
        {"directory": os.getcwd(), "file": file, "command": f"nvcc {flags} -c '{file}'"}
        for file, flags in commands.items()
    ]
    return write(name, json.dumps(entries))


def reports(result):
    """Each report as (file name, line, check), in order."""
    found = REPORT.findall(result.stdout + result.stderr)
    return sorted((Path(file).name, int(line), check) for file, line, check in found)


def cases(*kinds):
    return [case for kind in kinds for case in sorted((CORPUS / kind).iterdir())]


def case_id(case):
    return f"{case.parent.name}/{case.name}"


def files_of(case):
    return sorted(case.iterdir()) if case.is_dir() else [case]


def units_of(case):
    return [file for file in files_of(case) if file.suffix == ".cu"]


def flags_of(case):
    own = re.findall(r"^// nvcc: (.*)", units_of(case)[0].read_text(), re.M)
    return ["-std=c++17", "--extended-lambda", *" ".join(own).split()]


def check(front_end, case, *options, has_errors=False):
    units = units_of(case)
    commands = {
        "cli": [CUSYM, *options, *units, "--", *flags_of(case)],
        "tidy": [*TIDY, *options, *units, "--", "--cuda-host-only", *CLANG_FLAGS],
        "device-pass": [*TIDY, *units, "--", *CLANG_FLAGS],
        "plugin": [*PLUGIN, "-fsyntax-only", "--cuda-host-only", *CLANG_FLAGS, *units],
    }
    # The command's 1 means findings. That of the others means an error in the file or the module.
    return run(*commands[front_end], status=(0, 1) if front_end == "cli" else int(has_errors))
