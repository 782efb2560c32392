"""No shortcut changes a result: the scan, and the bodies that are left out."""

import json

import pytest
from support import CORPUS, FAULTY, ROOT, agreed, cusym, database, reports, write

LIBRARY = ["--", "-isystem", "library"]


def test_shortcuts_change_no_finding_and_no_fix(cache):
    folders = [
        path
        for path in CORPUS.iterdir()
        if path.is_dir() and path.name not in ("repaired", "suggested")
    ]
    command = [
        "--format=json",
        *folders,
        ROOT / "test/findings",
        "--",
        "-std=c++20",
        "--extended-lambda",
        "-rdc=true",
    ]
    plain, first, cached = (
        json.loads(cusym(*options, *command, status=1).stdout)["findings"]
        for options in (["--no-shortcuts"], [], [])
    )
    assert len(plain) > 250
    assert plain == first == cached


@pytest.mark.parametrize(
    "declaration",
    [
        "__device__ int x(1);",
        "int __device__ x;",
        "int x __attribute__((device));",
        "__device__ int g(int), x;",
        "__device__ decltype(1) x;",
        "__shared__ int x;",
        "__device__ __align__(8) int x;",
        "__device__ int (x);",
        "__global__ void k(); __shared__ int x;",
        "__device__ bool x(not true);",
        "__device__ int x(static_cast<unsigned int>(1));",
        "__device__ int x(int(1));",
        "using T = int;\n__device__ T (x){1};",
        "constexpr int a = 1, b = 2;\n__device__ int x(a * b);",
        "constexpr int a = 1, b = 2;\n__device__ int x(a bitand b);",
        "__device__ struct alignas(int) { void operator=(int v) { m = v; } int m; } x;",
        "struct S {};\n__device__ int operator+(S, S), x;",
        "#define D(s) __##s##__\nD(constant) int x;",
    ],
)
def test_scan_sees_every_declaration(declaration):
    write("h.cuh", declaration + "\n")
    write("a.cu", '#include "h.cuh"\nvoid f() { x = 1; }\n')
    assert [line for file, line, _ in reports(cusym(status=1)) if file == "a.cu"] == [2]


def test_scan_passes_over_plain_kernels():
    write(
        "a.cu",
        "__device__ int f(int a);\nstruct S { __host__ __device__ S() : v(1) {} int v; };\n"
        "__global__ void k() { __shared__ int s[2]; s[0] = f(1); }\n",
    )
    assert "0 files analysed, 1 passed over" in cusym(status=0).stderr


@pytest.mark.parametrize(
    "text",
    [
        "version https://example.org/spec\noid sha256:4d7a\nsize 12345\n",
        "../shared/kernel.cu",
        '{"cells": [], "format": 4}\n',
        "def main():\n    return {}\n",
        "import os;\n",
        "#include <vector>\nThis file was moved;\n",
        "#include <vector>\n<html>404</html>\n",
    ],
)
def test_scan_does_not_pass_over_what_is_not_code(text):
    write("a.cu", text)
    assert len(json.loads(cusym("--format=json", status=2).stdout)["failures"]) == 1


TABLE = "static __constant__ float table[2] = {1, 2};\n"
READER = "static __global__ void k(float *p) { *p = table[0]; }\n"


def test_scan_passes_over_a_table_that_only_the_device_reads():
    write("a.cu", TABLE + READER + "__device__ float f(int i) { return table[i]; }\n")
    assert "0 files analysed, 1 passed over" in cusym(status=0).stderr


@pytest.mark.parametrize(
    "code",
    [
        TABLE + READER + "float f() { return table[0]; }",
        TABLE + "__host__ __device__ float g() { return table[0]; }\nfloat f() { return g(); }",
        TABLE + "__device__ __host__ float g() { return table[0]; }\nfloat f() { return g(); }",
        TABLE + "__device__ float g() { return 1; }\nfloat first = table[0];",
        "__constant__ float one = 1, two = 2;\nfloat f() { return two; }",
    ],
)
def test_scan_sees_the_host_read_a_table(code):
    write("a.cu", code + "\n")
    assert [check for _, _, check in reports(cusym(status=1))] == ["host-read"]


@pytest.mark.parametrize("options", [[], ["--shard=1/2"]])
def test_a_table_counts_once_another_file_uploads_to_its_copy(options):
    write("h.cuh", TABLE + "void launch(float *);\n")
    upload = "void f(float *p) { cudaMemcpyToSymbol(table, p, 8); launch(p); }\n"
    write("a.cu", '#include "h.cuh"\n' + upload)
    write("b.cu", '#include "h.cuh"\n' + READER + "void launch(float *p) { k<<<1, 1>>>(p); }\n")
    assert reports(cusym(*options, status=1)) == [("a.cu", 2, "separate-copies")]


@pytest.mark.parametrize(
    "include, code, listed, status",
    [
        ("<absent.h>", "void f() { absent::run(); }", False, 0),
        ("<absent.h>", "DEVICE int x;\nvoid f() { x = 1; }", False, 2),
        ('"absent.h"', "void f() { run(); }", False, 0),
        ('"absent.h"', "void f() { run(); }", True, 2),
        ('"absent.h"', "void f() { gain = 1; run(); }", False, 2),
        ('"absent.cuh"', "void f() { run(); }", False, 2),
    ],
)
def test_scan_judges_a_missing_header_as_a_parse_does(include, code, listed, status):
    write("a.cu", f"#include {include}\n__global__ void k() {{}}\n{code}\n")
    if listed:
        database({"a.cu": ""})
    assert len(agreed()[1]) == (status == 2)
    cusym(status=status)


def test_scan_passes_over_a_function_whose_type_is_computed():
    write("a.cu", "template <class T> __device__ decltype(T::x) first(T v) { return v.x; }\n")
    assert "0 files analysed, 1 passed over" in cusym(status=0).stderr


CALLER = """\
#include <algorithm>
#include <set>
template <class T> struct Traits { static void run() {} };
template <class T> void inner(T v) { Traits<T>::run(); touch(v); }
template <class T> void outer(T v) { inner(v); }
"""
INCLUDE = "#include <caller.h>\n"
# Its fault shows only if something instantiates it.
TOUCH = "__device__ int x;\ntemplate <class T> void touch(T) { x = 1; }\n"
POKE = TOUCH.replace("touch", "poke")


@pytest.mark.parametrize(
    "code",
    [
        INCLUDE + POKE + "void f(int *p) { std::for_each(p, p + 1, [](auto v) { poke(v); }); }",
        INCLUDE + POKE + """
template <class T> struct S { void operator()(T v) { poke(v); } };
void f(int *p) { std::for_each(p, p + 1, S<int>()); }""",
        INCLUDE + TOUCH + "void f() { outer(float3()); }",
        TOUCH + INCLUDE + "void f() { outer(1); }",
        INCLUDE + POKE + """
template <class T> struct Traits<T *> { static void run() { poke(T()); } };
void touch(float3 *);
void f(float3 *p) { outer(p); }""",
        INCLUDE + POKE + """
template <class T> struct std::less<T **> {
  bool operator()(T **a, T **) const { poke(a); return false; }
};
void f(std::set<int **> &s) { s.insert(nullptr); }""",
    ],
    ids=["lambda", "functor", "overload", "declared-first", "traits", "specialisation"],
)  # fmt: skip
def test_templates_that_a_library_instantiates_are_checked(code):
    write("library/caller.h", CALLER)
    write("a.cu", code)
    findings, failures = agreed(*LIBRARY)
    assert [finding["check"] for finding in findings] == ["cuda-symbol-host-write"]
    assert not failures


def test_a_library_template_that_cannot_reach_the_code_is_not_instantiated():
    write("library/strict.h", "template <class T> void strict(T) { T::missing(); }\n")
    write("a.cu", "#include <strict.h>\n" + FAULTY + "void g() { strict(1); }\n")
    cusym(*LIBRARY, status=1)
    cusym("--no-shortcuts", *LIBRARY, status=2)
