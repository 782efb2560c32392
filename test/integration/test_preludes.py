"""Precompiled headers are used where they can be, and change no result."""

import random
import re
from pathlib import Path

import pytest
from support import FAULTY, agreed, cusym, database, reports, write

LIBRARY = ["--", "-isystem", "library"]
# A header must be large to be worth precompiling.
BALLAST = "// " + "x" * 400_000 + "\n"


def library(name, text, folder="library"):
    write(f"{folder}/{name}", text + BALLAST)


def precompiled(*args):
    """For each file that had any, the headers that it got from a prelude."""
    notes = cusym("--verbose", *args).stderr
    found = re.findall(r"note: (\S+): precompiled are (.*)", notes)
    return {file: headers.split(", ") for file, headers in found}


def test_a_file_does_not_see_the_headers_of_others():
    for number in range(8):
        write(f"{number}.cu", "#include <numeric>\n__device__ int x;\n")
    write(
        "a.cu",
        """using namespace std;
__device__ float x[4];
__global__ void k(float *p, float v) { p[threadIdx.x] = v; }
void iota(float *first, float *last, float v) { k<<<1, last - first>>>(first, v); }
void f() { float *p; cudaGetSymbolAddress((void **)&p, x); iota(p, p + 4, 0); }
#include <numeric>
""",
    )
    assert agreed() == ([], [])


# Each gives the array a size that depends on which headers came before, and on their order.
HEADERS = {
    "guarded.h": "#ifndef GUARDED\n#define GUARDED\n#undef SIZE\n#define SIZE 2\n#endif\n",
    "once.h": "#pragma once\n#ifdef WIDE\n#define EXTRA 8\n#endif\nlong pick(long);\n",
    "again.h": "#ifdef SEEN\n#undef SIZE\n#define SIZE 3\n#endif\n#define SEEN\n",
    "nested.h": "#include <guarded.h>\n#undef GIVEN\n#define GIVEN 16\n",
    "packed.h": "#pragma once\n#define PAIR sizeof(Pair)\nstruct Pair { char c; int i; };\n",
    "variable.h": "#pragma once\n#define THEIRS theirs = 1;\n__device__ int theirs;\n",
}
LINES = [
    *(f"#include <{name}>" for name in HEADERS),
    '#include "own.h"',
    "#define WIDE",
    "#define UNRELATED",
    "#undef SEEN",
    "#ifndef SIZE\n#define EARLY 32\n#endif",
    "#pragma pack(1)",
    "char pick(char);",
    "#include <vector>",
    "enum { early = 1 };",
    "#undef GIVEN",
]
TERMS = ["SIZE", "EXTRA", "GIVEN", "EARLY", "PAIR"]
ENDING = (
    "".join(f"#ifndef {term}\n#define {term} 0\n#endif\n" for term in TERMS)
    + f"""short pick(...);
static __device__ char a[sizeof(pick(1L)) + {" + ".join(TERMS)}];
static void f(void *p) {{
  cudaMemcpyToSymbol(a, p, 1000);
#ifdef THEIRS
  THEIRS
#endif
}}
"""
)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_beginnings_mean_the_same(cache, seed):
    for name, text in HEADERS.items():
        library(name, text)
    write("own.h", "#pragma once\n#include <once.h>\n#include <again.h>\n")
    chance = random.Random(seed)
    shared = [f"#include <{name}>" for name in chance.sample(list(HEADERS)[:5], 4)]
    for number in range(10):
        lines = shared[: chance.randint(2, 4)]
        for line in chance.sample(LINES, chance.randint(0, 3)):
            lines.insert(chance.randint(0, len(lines)), line)
        write(f"{number}.cu", "\n".join([*lines, ENDING]))
    findings, failures = agreed(*LIBRARY, "-DGIVEN=1")
    assert len(findings) >= 10 and not failures
    assert precompiled(*LIBRARY, "-DGIVEN=1")


def test_includes_are_kept_for_the_next_edit(cache):
    write("own.h", "#pragma once\n#define MINE 1\n#include <vector>\n")
    for name in "abc":
        write(f"{name}.cu", '#include "own.h"\n#include <map>\n' + FAULTY)
    cusym(status=1)
    before = {path: path.stat().st_ino for path in cache.glob("*.pch")}
    write("a.cu", Path("a.cu").read_text() + "std::map<int, int> m;\nvoid g() { x = 2; }\n")
    assert len(reports(cusym(status=1))) == 4
    assert len(before) > 1 and before == {p: p.stat().st_ino for p in cache.glob("*.pch")}


def test_a_changed_library_header_counts(cache):
    write("a.cu", "#include <wanted.h>\n#if WANTED\n" + FAULTY + "#endif\n")
    for value in (0, 1, 0):
        library("wanted.h", f"#define WANTED {value}\n")
        cusym(*LIBRARY, status=value)


BIG = """\
#pragma once
#define BIG_HAS(name) BIG_HAS_##name
#if defined(BIG_WIDE) || BIG_LONG || BIG_HAS(MORE)
typedef long Item;
#else
typedef char Item;
#endif
#define BIG_VERSION 3
struct Big { int count; Item items[2]; };
long pick(long);
template <class T> auto measure(T v) -> decltype(weigh(v));
short measure(...);
inline int local() { int threads = 1; return threads; }
"""
# The size that the finding gives shows what the code before the library has done.
PROBE = """\
#include <big.h>
static __device__ char a[sizeof(Big) + 100 * sizeof(measure(1)) + {size}];
static void f(void *p) {{ cudaMemcpyToSymbol(a, p, 100000); }}
"""


@pytest.mark.parametrize(
    "before, size, fits",
    [
        ("#define BLOCK 256", "BLOCK", True),
        ("#define BIG_WIDE", "0", True),
        ("#define name 1", "name", True),
        ("#define count(x) x", "0", True),
        ("constexpr int threads = 4;\nstruct Item2 { int count; };", "threads", True),
        ("#include <vector>\nvoid report(std::vector<int> &);", "0", True),
        ("#define ON 1\n#define BIG_LONG ON", "0", True),
        (
            "#pragma pack(push, 1)\nstruct P { char c; int i; };\n#pragma pack(pop)",
            "sizeof(P)",
            True,
        ),
        ("#define BIG_HAS_MORE 1", "0", False),
        ("#include <near.h>\nusing namespace near;", "0", False),
        (
            "#include <packed.h>\nstruct P { char c; int i; };\n#pragma pack(pop)",
            "sizeof(P)",
            False,
        ),
        ("typedef unsigned uint;\nnamespace { void helper() {} }", "0", True),
        ("__device__ float3 operator+(float3 a, float3) { return a; }", "0", True),
        ("#include <absent.h>", "0", True),
        ("#define local() other()", "0", False),
        ("#define items items[4], more", "0", False),
        ("#ifdef BIG_VERSION\n#define OLD 1\n#else\n#define OLD 7\n#endif", "OLD", False),
        ("enum { BIG_VERSION = 9, Mine = BIG_VERSION };", "Mine", False),
        ("char pick(int);\nconstexpr int early = sizeof(pick(1L));", "early", False),
        ("char pick(int);\nconstexpr int early = sizeof(pick(1.0));", "early", False),
        ("template <class T> constexpr int of(T v) { return sizeof(pick(v)); }", "0", True),
        ("double weigh(int);", "0", False),
        ("#pragma pack(1)", "0", False),
    ],
)
def test_what_comes_before_an_include_keeps_its_meaning(cache, before, size, fits):
    library("big.h", BIG)
    library("near.h", "#pragma once\nnamespace near { int weigh(int); }\n")
    library("packed.h", "#pragma pack(push, 1)\n")
    write("a.cu", before + "\n" + PROBE.format(size=size))
    findings, failures = agreed(*LIBRARY)
    assert len(findings) == 1 and len(failures) == ("absent" in before)
    assert ("big.h" in precompiled(*LIBRARY).get("a.cu", [])) == fits


def test_code_that_uses_a_library_too_early_fails(cache):
    library("big.h", BIG)
    write("a.cu", "Big early;\n" + PROBE.format(size=0))
    assert len(agreed(*LIBRARY)[1]) == 1


def test_a_fix_uses_no_name_from_a_later_header(cache):
    library("log.h", "#pragma once\nvoid complain(int);\n")
    check = "#define CHECK(call) do { if (int e = (call)) complain(e); } while (0)\n"
    later = "#include <log.h>\nvoid g() { CHECK(cudaDeviceSynchronize()); CHECK(cudaFree(0)); }\n"
    write("a.cu", check + FAULTY + later)
    assert len(agreed(*LIBRARY)[0]) == 1
    assert precompiled(*LIBRARY) == {}


def test_an_include_inside_a_namespace_stays_there(cache):
    library("big.h", BIG)
    write("a.cu", PROBE.format(size=0))
    write("b.cu", "namespace in {\n#include <big.h>\n}\nin::Big b;\n" + FAULTY)
    findings, failures = agreed(*LIBRARY)
    assert len(findings) == 2 and not failures


def test_each_setting_of_a_library_has_its_own_prelude(cache):
    library("big.h", BIG)
    for number in range(4):
        write(f"{number}.cu", "#define BIG_WIDE\n" * (number % 2) + PROBE.format(size=0))
    assert len({finding["message"] for finding in agreed(*LIBRARY)[0]}) == 2
    assert len(precompiled(*LIBRARY)) == 4


def test_standard_headers_are_shared_in_any_order(cache):
    write(
        "a.cu",
        "#include <map>\nusing namespace std;\nmap<int, int> m;\n#include <sstream>\n" + FAULTY,
    )
    write("b.cu", "#include <sstream>\nstd::stringstream s;\n#include <map>\n" + FAULTY)
    assert len(agreed()[0]) == 2
    used = precompiled()
    assert used["a.cu"] == used["b.cu"] and len(used["a.cu"]) == 2


def test_a_macro_may_come_from_either_of_two_headers(cache):
    early = "#include <assert.h>\ninline void check(int e) { assert(e); }\n"
    write("a.cu", early + "#include <cassert>\n#include <sstream>\n" + FAULTY)
    assert len(agreed()[0]) == 1
    assert "sstream" in precompiled()["a.cu"]


def test_a_library_sees_the_standard_headers_that_came_before_it(cache):
    probe = "#pragma once\n#ifdef _GLIBCXX_MAP\n#define SIZE 2\n#else\n#define SIZE 1\n#endif\n"
    library("probe.h", probe)
    end = (
        "static __device__ char a[SIZE];\nstatic void f(void *p) { cudaMemcpyToSymbol(a, p, 9); }\n"
    )
    for number in range(4):
        lines = ["#include <map>\n", "#include <probe.h>\n"][:: 1 if number % 2 else -1]
        write(f"{number}.cu", "".join(lines) + end)
    assert len({finding["message"] for finding in agreed(*LIBRARY)[0]}) == 2


@pytest.mark.parametrize(
    "first, second, count", [("", "#define NDEBUG", 0), ("#define NDEBUG", "#undef NDEBUG", 1)]
)
def test_the_last_inclusion_of_assert_counts(cache, first, second, count):
    library("thrust/checked.h", "#pragma once\n#include <cassert>\n")
    lines = [first, "#include <cassert>", second, "#include <thrust/checked.h>"]
    write("a.cu", "\n".join(lines) + "\n__device__ int x;\nvoid f() { assert(x == 1); }\n")
    assert len(agreed(*LIBRARY)[0]) == count


@pytest.mark.parametrize(
    "folder, header, is_library",
    [
        ("third_party/cccl", "thrust/device_vector.h", True),
        ("env/lib/python3.12/site-packages/package/include", "package/all.h", True),
        ("include", "thrust/mine.h", False),
    ],
)
def test_a_library_may_come_through_a_plain_include_folder(cache, folder, header, is_library):
    library(header, "#pragma once\ninline void fill(int *p) { *p = 1; }\n", folder)
    write("a.cu", f"#include <{header}>\n" + FAULTY)
    database({"a.cu": f"-I{folder}"})
    assert len(agreed()[0]) == 1
    assert precompiled() == ({"a.cu": [header]} if is_library else {})


def test_the_headers_of_a_library_are_not_counted_as_unchecked():
    write("third_party/cub/cub.cuh", "__global__ void theirs();\n")
    write("a.cu", "#include <cub/cub.cuh>\n" + FAULTY)
    database({"a.cu": "-Ithird_party"})
    assert "not checked" not in cusym(status=1).stderr


def test_a_header_with_a_device_variable_is_checked_wherever_it_lies(cache):
    write("third_party/thrust/device_vector.h", "")
    write("third_party/thrust/added.h", FAULTY)
    write("a.cu", "#include <thrust/added.h>\n")
    database({"a.cu": "-Ithird_party"})
    assert reports(cusym(status=1)) == [("added.h", 3, "host-write")]
