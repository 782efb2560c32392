"""The command follows a variable into the other files of its program, and into no others."""

import shutil
from pathlib import Path

import pytest
from support import CORPUS, cusym, reports, run, write

MAIN = "__device__ float data[4];\nvoid scale(float *);\nint main() { scale(data); }\n"
LAUNCHER = "__global__ void k(float *p) { *p = 1; }\nvoid scale(float *p) { k<<<1, 1>>>(p); }\n"
HARMLESS = "void scale(float *) {}\n"
FOUND = [("main.cu", 3, "host-address")]


def test_follows_a_chain_of_files_and_shows_the_way():
    write("main.cu", MAIN)
    write("middle.cpp", "void deeper(float *);\nvoid scale(float *p) { deeper(p); }\n")
    write("last.cu", LAUNCHER.replace("scale", "deeper"))
    result = cusym("main.cu", status=1)
    assert reports(result) == FOUND
    assert result.stdout.index("middle.cpp:2:") < result.stdout.index("last.cu:2:")


def test_a_change_of_the_other_file_refreshes_the_finding():
    write("main.cu", MAIN)
    for text, expected in [(LAUNCHER, FOUND), (HARMLESS, []), (LAUNCHER, FOUND)]:
        write("scale.cu", text)
        assert reports(cusym()) == expected


@pytest.mark.parametrize("changed", ["scale.cu", "body.h"])
def test_a_change_brings_up_the_findings_that_lead_into_it(changed):
    write("main.cu", MAIN)
    write("body.h", LAUNCHER)
    write("scale.cu", '#include "body.h"\n')
    run("git", "init", status=0)
    assert reports(cusym("--affected", changed, status=1)) == FOUND


@pytest.mark.parametrize(
    "others",
    [
        {"gpu.cu": LAUNCHER, "cpu.cu": HARMLESS},
        {"other.cu": LAUNCHER + "int main() {}\n"},
        {"tool/scale.cu": LAUNCHER, "tool/main.cu": "int main() {}\n"},
    ],
    ids=["two definitions", "another main", "another program's folder"],
)
def test_says_nothing_where_the_link_is_in_doubt(others):
    write("main.cu", MAIN)
    for name, text in others.items():
        write(name, text)
    cusym(status=0)


def test_each_program_gets_its_own_definition():
    for folder, definition in [("a", LAUNCHER), ("b", HARMLESS)]:
        write(f"{folder}/main.cu", MAIN)
        write(f"{folder}/scale.cu", definition)
    result = cusym(status=1)
    assert reports(result) == FOUND
    assert result.stdout.startswith("a/main.cu")


@pytest.mark.parametrize(
    ("owner", "user", "check"),
    [
        (
            "void get(float **out) { *out = data; }",
            "void get(float **);\n__global__ void k(float *);\n"
            "int main() { float *p; get(&p); k<<<1, 1>>>(p); }",
            "host-address",
        ),
        (
            "void set(float *p, int n) { cudaMemcpyToSymbol(data, p, n * sizeof *p); }",
            "void set(float *, int);\nint main() { float p[5] = {}; set(p, 5); }",
            "copy-overflow",
        ),
    ],
    ids=["output parameter", "size"],
)
def test_hears_the_callers_of_the_file_with_the_variable(owner, user, check):
    write("owner.cu", f"__device__ float data[4];\n{owner}\n")
    write("user.cu", user)
    assert reports(cusym(status=1)) == [("owner.cu", 2, check)]


KERNEL = "__global__ void k(float *p) { *p = 1; }\n"
BACKEND = "struct Backend { virtual void run(float *) = 0; };\nBackend *make();\n"


@pytest.mark.parametrize(
    ("header", "other", "use"),
    [
        (
            BACKEND,
            "struct Gpu : Backend { void run(float *p) override { k<<<1, 1>>>(p); } };\n"
            "Backend *make() { return new Gpu; }",
            "make()->run(data);",
        ),
        (
            "#include <memory>\nstruct Fir { Fir(float *); ~Fir(); void run();\n"
            "  struct Own; std::unique_ptr<Own> own; };",
            "struct Fir::Own { float *taps; };\nFir::~Fir() = default;\n"
            "Fir::Fir(float *p) : own(new Own) { own->taps = p; }\n"
            "void Fir::run() { k<<<1, 1>>>(own->taps); }",
            "Fir fir(data); fir.run();",
        ),
        (
            "#include <map>\n"
            "struct Pool { void add(float *); void run(); std::map<int, float *> all; };",
            "void Pool::add(float *p) { all[0] = p; }\nvoid Pool::run() { k<<<1, 1>>>(all[0]); }",
            "Pool pool; pool.add(data); pool.run();",
        ),
        (
            "void say(const char *, ...);",
            "#include <cstdarg>\n#include <cstdio>\nvoid say(const char *format, ...) {\n"
            "  va_list rest; va_start(rest, format); vprintf(format, rest); va_end(rest); }",
            'say("%p", data); say("%s", (char *)data);',
        ),
    ],
    ids=["override", "private class", "map", "printf"],
)
def test_follows_an_address_into_code_that_the_caller_cannot_see(header, other, use):
    write("api.h", header)
    write("other.cu", f'#include "api.h"\n{KERNEL}{other}\n')
    write("main.cu", f'#include "api.h"\n__device__ float data[4];\nint main() {{ {use} }}\n')
    assert reports(cusym(status=1)) == FOUND


def test_says_nothing_where_two_files_override():
    write("api.h", BACKEND)
    for name, body in [("Gpu", "k<<<1, 1>>>(p);"), ("Null", "")]:
        override = f"struct {name} : Backend {{ void run(float *p) override; }};\n"
        override += f"void {name}::run(float *p) {{ {body} }}\n"
        write(f"{name}.cu", f'#include "api.h"\nstatic {KERNEL}{override}')
    write("main.cu", '#include "api.h"\n__device__ float x[4];\nint main() { make()->run(x); }\n')
    cusym(status=0)


@pytest.mark.parametrize(("guard", "status"), [("", 1), ("vet(r);", 0)])
def test_a_size_is_handed_on_by_a_third_file(guard, status):
    write(
        "owner.cu",
        "__device__ float data[4];\n"
        "void set(float *p, int n) { cudaMemcpyToSymbol(data, p, n * sizeof *p); }\n",
    )
    write(
        "middle.cpp",
        "void set(float *, int), vet(int);\n"
        f"void blur(float *p, int r) {{ {guard} set(p, 2 * r + 1); }}\n",
    )
    write("main.cpp", "void blur(float *, int);\nint main() { float p[5] = {}; blur(p, 2); }\n")
    cusym(status=status)


def test_a_file_with_only_a_method_of_that_name_is_not_read():
    write("main.cu", MAIN)
    write("scale.cu", LAUNCHER)
    # Had it been read, its error would have left the answer in doubt.
    write("image.cpp", "struct Image { void scale(float *) { broken; } };\n")
    assert reports(cusym("main.cu", status=1)) == FOUND


@pytest.mark.parametrize("case", ["reach/array-to-launcher", "reach/inline-uploader"])
def test_shards_together_give_the_findings_of_one_run(case):
    shutil.copytree(CORPUS / case, ".", dirs_exist_ok=True)
    whole = reports(cusym(status=1))
    parts = [reports(cusym(f"--shard={i}/2")) for i in (1, 2)]
    assert sorted({*parts[0], *parts[1]}) == whole


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("void step() { last = width; }", "void step();\nvoid body() { step(); }"),
        (
            "struct Op { virtual void run(); };\nvoid Op::run() { last = width; }",
            "struct Op { virtual void run(); };\nOp *op;\nvoid body() { op->run(); }",
        ),
        (
            "static void step() { last = width; }\nvoid (*hook)() = step;",
            "extern void (*hook)();\nvoid body() { hook(); }",
        ),
    ],
    ids=["by name", "virtual", "pointer"],
)
def test_no_certain_fix_where_another_file_captures(definition, use):
    text = f"__constant__ int width = 4;\nint last;\n{definition}\n"
    write("layer.cu", text)
    capture = "cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);"
    write("main.cu", f"{use}\nint main() {{ {capture} body(); }}\n")
    cusym("--fix", status=1)
    assert Path("layer.cu").read_text() == text
    write("main.cu", f"{use}\nint main() {{ body(); }}\n")
    cusym("--fix", status=0)


def test_never_set_needs_to_know_that_no_file_calls_the_setter():
    write(
        "gain.cu",
        "__constant__ float gain;\n__global__ void k(float *p) { *p *= gain; }\n"
        "void setGain(float g) { cudaMemcpyToSymbol(gain, &g, sizeof g); }\n"
        "void amplify(float *p) { k<<<1, 1>>>(p); }\n",
    )
    # As a library, it leaves the call to its users.
    cusym(status=0)
    declarations = "void setGain(float);\nvoid amplify(float *);\n"
    write("main.cpp", declarations + "int main() { amplify(0); }\n")
    assert reports(cusym(status=1)) == [("gain.cu", 4, "never-set")]
    write("setup.cpp", declarations + "int ready = (setGain(2), 1);\n")
    cusym(status=0)


def test_names_an_option_that_matches_nothing():
    write("main.cu", MAIN)
    write(".clang-tidy", "CheckOptions:\n  cuda-symbol.DevicePointerFunctions: sca*; scael\n")
    result = cusym(status=1)
    assert "'scael' in cuda-symbol.DevicePointerFunctions matches no function" in result.stderr
    assert "'sca*'" not in result.stderr


@pytest.mark.parametrize(
    ("checks", "is_on"),
    [("'*'", False), ("cuda-*", False), ("bugprone-*,cuda-memory-*", True)],
)
def test_ordinary_pointers_are_checked_only_if_named(checks, is_on):
    write("a.cu", "int f() { int *p; cudaMalloc(&p, 4); return *p; }\n")
    write("b.cu", "__device__ int x;\nvoid g() { x = 1; }\n")
    write(".clang-tidy", f"Checks: {checks}\n")
    expected = [("a.cu", 1, "memory-host-access")] * is_on + [("b.cu", 2, "host-write")]
    assert reports(cusym(status=1)) == expected
