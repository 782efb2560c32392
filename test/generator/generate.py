#!/usr/bin/env python3
"""Writes random host programs over device variables.

Each program exists twice: with __device__ variables, which is faulty, and with managed
ones, which is the oracle. Once cusym has fixed the first, both must print the same.

The programs have no undefined behaviour and depend on no unspecified order: arithmetic is
unsigned or small, and an expression that has an effect stands where C++17 orders it.
"""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

PRELUDE = """\
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>

#define CHECK(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)
#define COUNTED(call) do { ++checks; if ((call) != cudaSuccess) std::abort(); } while (0)
#define TWICE(x) ((x) + (x))

struct Inner { unsigned char tag; unsigned long long wide; unsigned row[4]; };
struct Outer {
  unsigned short first;
  Inner inner[4];
  double real;
  __host__ __device__ unsigned total() const { return first + inner[1].row[2]; }
  __host__ __device__ void stamp(unsigned v) { inner[v % 4].tag = v; }
};
struct Bits { unsigned low : 3; unsigned mid : 9; unsigned high : 20; };
struct Base { unsigned inherited; };
struct Derived : Base { unsigned own; };

static unsigned trace, checks;
static cudaStream_t side;
static void show(unsigned value) { trace = trace * 31u + value; }
static unsigned tick() { show(7); return trace >> 5; }
static unsigned peek(const unsigned &value) { return value ^ 5u; }
static void bump(unsigned &value, unsigned by) { value += by; }
static unsigned picky(unsigned v) { if (v % 3 == 0) throw std::runtime_error(""); return v; }
static unsigned spread(unsigned v) { return v * 2654435761u >> 7; }
"""

# A name, its declaration, and its scalar parts; each {} takes an index below 4.
VARIABLES = [
    ("u", "unsigned u", ["u"]),
    ("byte", "unsigned char byte", ["byte"]),
    ("flag", "bool flag", ["flag"]),
    ("shaky", "volatile unsigned shaky", ["shaky"]),
    ("list", "unsigned list[4]", ["list[{}]", "*(list + {})", "*list"]),
    ("grid", "unsigned short grid[4][4]", ["grid[{}][{}]", "*grid[{}]"]),
    ("vec", "uint4 vec", ["vec.x", "vec.w"]),
    ("bits", "Bits bits", ["bits.low", "bits.mid", "bits.high"]),
    ("child", "Derived child", ["child.inherited", "child.own"]),
    (
        "outer",
        "Outer outer",
        ["outer.first", "outer.inner[{}].wide", "outer.inner[{}].row[{}]", "(&outer)->first"],
    ),
]
STATE = (
    "u + 3u * byte + flag + shaky + list[i] + 5u * grid[i][3 - i] + grid[i][i] + grid[0][i]"
    " + vec.x + vec.w + bits.low + bits.mid + bits.high + child.inherited + child.own"
    " + outer.first + outer.inner[i].tag + unsigned(outer.inner[i].wide)"
    " + outer.inner[i].row[i] + outer.inner[1].row[i] + unsigned(outer.real) + slot<unsigned>"
    " + lanes[0][i] + 7u * lanes[1][i] + pair.left + pair.right + far[i]"
)
# Only other threads write lanes and pair, and only the side stream's kernel uses far.
KERNELS = f"""\
__global__ void slow(unsigned v) {{
  for (const long long start = clock64(); clock64() - start < 200000;) {{}}
  far[v % 4] += v + far[0];
}}
__global__ void stir(unsigned v) {{
  u += v; list[v % 4] ^= v; grid[v % 4][1] += 3; bits.mid += 1; vec.w += v;
  outer.inner[v % 4].row[2] += v; child.own += 2; shaky = shaky + 1;
}}
__global__ void poke(unsigned *where, unsigned v) {{ *where += v; }}
__global__ void digest(unsigned *out) {{
  *out = 0;
  for (int i = 0; i < 4; ++i) *out = *out * 31u + ({STATE});
}}
static unsigned launch(unsigned v) {{
  stir<<<1, 1>>>(v);
  CHECK(cudaDeviceSynchronize());
  return v + 1;
}}
static void queue(unsigned v) {{ slow<<<1, 1, 0, side>>>(v); }}
static unsigned (*const pointer)(unsigned) = launch;
static const std::function<unsigned(unsigned)> wrapped = launch;
struct Step {{ virtual unsigned operator()(unsigned v) const {{ return v; }} }};
struct Stir : Step {{ unsigned operator()(unsigned v) const override {{ return launch(v); }} }};
static const Step &step() {{ static const Stir stir{{}}; return stir; }}
static unsigned state() {{
  static unsigned *out;
  unsigned value = 0;
  if (!out) CHECK(cudaMalloc(&out, sizeof *out));
  digest<<<1, 1>>>(out);
  CHECK(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}}
"""


@dataclass
class Writer:
    """Writes the statements of one function."""

    rng: random.Random
    # The function's call of itself, without the arguments.
    itself: str
    names: int = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def index(self, depth: int) -> str:
        if depth <= 0 or self.rng.random() < 0.4:
            return self.rng.choice(["0", "1", "2", "3", "a % 4", "b & 3"])
        return f"{self.value(depth - 1)} % 4"

    def place(self, depth: int, avoid: str = "") -> tuple[str, str]:
        """A scalar part of a variable, and that variable's name."""
        name, _, parts = self.rng.choice([v for v in VARIABLES if v[0] != avoid])
        part = self.rng.choice(parts)
        indices = [f"({self.index(depth)})" for _ in range(part.count("{}"))]
        return part.format(*indices), name

    def value(self, depth: int) -> str:
        """An unsigned expression without effects."""
        kind = self.rng.randrange(11 if depth > 0 else 3)
        if kind == 0:
            return self.rng.choice(["a", "b", f"{self.rng.randrange(300)}u", "slot<unsigned>"])
        if kind <= 2:
            return f"unsigned({self.place(depth)[0]})"
        left, right = self.value(depth - 1), self.value(depth - 1)
        return [
            f"({left} {self.rng.choice('+-*^|&')} {right})",
            f"({left} + {right})",
            f"({left} % 2 ? {right} : {self.value(0)})",
            f"unsigned({left} % 3 {self.rng.choice(['&&', '||'])} {right} % 2)",
            f"(peek(list[{self.index(0)}]) + {left})",
            f"(outer.total() ^ {left})",
            f"(TWICE({self.rng.choice(['u', 'list[1]', 'vec.x'])}) + {left})",
            f"unsigned(bits.low - 5 < 0 ? {left} : unsigned(outer.real))",
        ][kind - 3]

    def operand(self) -> str:
        """The right side of an assignment, which may have effects."""
        return self.rng.choice(
            [self.value(2), self.value(1), self.value(0), "tick()", self.launch(self.value(1))]
        )

    def launch(self, argument: str) -> str:
        """A call that runs a kernel, directly or not."""
        callee = self.rng.choice(["launch", "launch", "pointer", "wrapped", "step()"])
        return f"{callee}({argument})"

    def update(self) -> str:
        """An expression that changes a device variable."""
        place, name = self.place(1)
        kind = self.rng.randrange(6)
        if name in ("flag", "shaky") or kind <= 1:
            return f"{place} = {self.operand()}"
        if kind == 2:
            return self.rng.choice(["++{}", "--{}", "({})++", "({})--"]).format(place)
        if kind == 3:
            return f"list[tick() % 4] {self.rng.choice(['=', '+='])} {self.value(1)}"
        return f"{place} {self.rng.choice(['+=', '-=', '^=', '|=', '&='])} {self.operand()}"

    def update_in_place(self) -> str:
        """The same, for where no statement can go: it must be one that a helper can make."""
        place = self.place(0, avoid="bits")[0]
        return f"{place} = {self.rng.choice('ab')}" if self.rng.random() < 0.5 else "u += a"

    def body(self, depth: int) -> list[str]:
        """What follows a statement's header, with or without braces."""
        if self.rng.random() < 0.4:
            return [f"  {self.update()};"]
        return ["{", *["  " + line for line in self.block(depth - 1, 2)], "}"]

    def simple(self) -> list[str]:
        r, i = self.fresh("r"), self.index(0)
        choices = [
            [f"{self.update()};"],
            [f"{self.update()};"],
            [f"show({self.value(3)});"],
            [f"a = ({self.update()});"],
            [f"{self.update_in_place()}, {self.update_in_place()};"],
            [f"show({self.value(1)} % 2 && ({self.update_in_place()}));"],
            [f"show(launch(a) % 2 ? {self.value(1)} : unsigned({self.update_in_place()}));"],
            [f"show((launch(b), {self.value(2)}));"],
            [f"unsigned {r} = {self.value(1)}, {r}x = list[{r} % 4];", f"show({r}x);"],
            [f"unsigned {r}[] = {{u, launch(a), u, vec.w}};", f"show({r}[0] + 3 * {r}[2]);"],
            [f"u = byte = list[{i}] = {self.operand()};"],
            [f"({self.value(0)} % 2 ? u : vec.x) += {self.value(1)};"],
            [f"outer.real = {self.value(1)} % 1000 + 0.75;"],
            [f"slot<unsigned> += {self.operand()};"],
            [f"outer.inner[{i}] = outer.inner[{self.index(1)}];"],
            [f"vec = make_uint4({self.value(1)}, 1, 2, {self.value(1)});"],
            [f"outer.stamp({self.value(0)});"],
            [f"bump({self.rng.choice(['u', f'list[{i}]', 'child.own'])}, b);"],
            ["std::swap(u, list[2]);"],
            ["std::reverse(list, list + 4);"],
            ["show(std::accumulate(grid[1], grid[1] + 4, 0u));"],
            [f"std::memcpy(&list[{i}], &a, sizeof a);"],
            [f"CHECK(cudaMemcpy(&b, list + ({i}), sizeof b, cudaMemcpyDeviceToHost));"],
            [f"CHECK(cudaMemset(&outer.inner[{i}].wide, 1, 3));", "cudaDeviceSynchronize();"],
            [f"poke<<<1, 1>>>(&list[{i}], {self.value(1)});", "cudaDeviceSynchronize();"],
            [f"unsigned &{r} = list[{i}];", f"{r} += 2;", "launch(a++);", f"show({r}++);"],
            [f"auto {r} = [&](unsigned v) {{ return vec.x += v; }};", f"show({r}(a));"],
            [f"{self.launch(self.value(1))};"],
            ["COUNTED(cudaDeviceSynchronize());"],
            [f"if (depth++ < 2) {self.itself}(b, {self.value(1)} % 99);"],
            [f"vec.x = {self.value(1)};", "vec.w = vec.x + a;", "show(vec.w);"],
            self.beside(),
        ]
        return self.rng.choice(choices)

    def beside(self) -> list[str]:
        """Work in other threads or in the side stream. Only the oracle has AWAIT."""
        t, i = self.fresh("t"), self.index(0)
        start = self.rng.choice(["queue(a);", "slow<<<1, 1, 0, side>>>(b);"])
        access = self.rng.choice([f"show(far[{i}]);", f"far[{i}] += a;", "far[0] = 1; far[1] = b;"])
        fill = self.rng.choice(
            [
                "for (unsigned k = 0; k < 4; ++k) lanes[row][k] += spread(k + a);",
                "for (unsigned k = 0; k < 4; ++k) if (k != b % 4) lanes[row][k] = k + a;",
                "lanes[row][0] = a; lanes[row][3] = lanes[row][0] + b;",
                "if (row) { pair.left = a; pair.left += b; } else pair.right ^= a, ++pair.right;",
            ]
        )
        threads = [
            f"auto {t} = [=](int row) {{ {fill} }};",
            f"std::thread {t}x({t}, 0), {t}y({t}, 1);",
            f"{t}x.join();",
            f"{t}y.join();",
        ]
        return self.rng.choice([[start, "AWAIT;", access], threads])

    def compound(self, depth: int) -> list[str]:
        i, j, test = self.fresh("i"), self.fresh("j"), f"{self.value(1)} % 2"
        low, high = self.rng.choice([("0", "4"), ("1", "3"), ("0", "b % 5"), ("a % 4", "b % 5")])
        loop = f"for (unsigned {i} = {low}; {i} < {high}; ++{i})"
        inner = f"  for (int {j} = 0; {j} < 4; {j}++)"
        choices = [
            [f"if ({test})", *self.body(depth)],
            [f"if ({test})", *self.body(depth), "else", *self.body(depth)],
            [f"if (a % 2) show(1); else if ({test}) {self.update()};"],
            [f"for (int {i} = 0; {i} < 2; ++{i})", *self.body(depth)],
            [loop, f"  list[{i}] = {self.value(1)} + {i};"],
            [loop, f"  if ({test}) grid[{i}][1] += list[{i}];"],
            [loop, f"  show(outer.inner[{i}].row[{i}]);"],
            [loop, inner, f"    grid[{i}][{j}] = {i} * a + {j};"],
            [f"{loop} {{", f"  list[{i}] += 1;", f"  if ({test}) return;", "}"],
            [f"{loop} {{", f"  list[{i}] = a;", f"  if ({test}) break;", "}"],
            [f"{loop} {{", f"  list[{i}] = a;", f"  {self.launch(i)};", "}"],
            ["try {", f"  {loop} list[{i}] = picky(a + {i});", "} catch (...) { show(3); }"],
            [
                "try {",
                "  vec.x += a;",
                f"  vec.w = picky({self.value(1)});",
                *self.block(depth - 1, 1),
                "} catch (const std::exception &) {",
                f"  {self.update()};",
                "}",
            ],
            [f"for (auto &{i} : list)", f"  {i} += {self.value(0)};"],
            [f"for (unsigned {i} : outer.inner[1].row) show({i});"],
            [f"for (byte = 0; byte < 3; ++byte) launch({self.value(0)});"],
            [f"int {i} = 0;", f"while ({i}++ < 3 && {test})", *self.body(depth)],
            [f"int {i} = 0;", "do", *self.body(depth), f"while ({test} && ++{i} < 3);"],
            [
                f"switch ({self.value(1)} % 3) {{",
                "case 0:",
                f"  {self.update()};",
                f"  {self.update()};",
                f"case 1: {self.update()}; break;",
                f"default: show({self.value(1)});",
                "}",
            ],
        ]
        return self.rng.choice(choices)

    def block(self, depth: int, count: int) -> list[str]:
        lines = []
        for _ in range(self.rng.randint(1, count)):
            nested = depth > 0 and self.rng.random() < 0.4
            lines += self.compound(depth) if nested else self.simple()
        return lines


def program(seed: int, functions: int, is_oracle: bool) -> tuple[str, str]:
    """The header and the main file for a seed. A fifth of the functions are in the header."""
    space = "__managed__" if is_oracle else "__device__"
    header = ["#pragma once", PRELUDE]
    header.append("#define AWAIT " + ("cudaStreamSynchronize(side)" if is_oracle else "(void)0"))
    header += ["struct Pair { unsigned left, right; };", "static unsigned depth;"]
    declarations = [declaration for _, declaration, _ in VARIABLES]
    # A program may never write lanes, whose zeros are then meant.
    declarations += ["unsigned lanes[2][4] = {}", "Pair pair", "unsigned far[4]"]
    header += [f"{space} {declaration};" for declaration in declarations]
    header += [f"template <class T> {space} T slot;", "", KERNELS]
    source = [f'#include "{seed}{".oracle" * is_oracle}.cuh"', ""]
    calls = []
    for number in range(functions):
        rng = random.Random(f"{seed}/{number}")
        templated = rng.random() < 0.15
        lines = header if number < functions // 5 else source
        lines.append(
            "template <class T> " * templated + f"inline void f{number}(unsigned a, unsigned b) {{"
        )
        writer = Writer(rng, f"f{number}" + "<T>" * templated)
        lines += ["  " + line for line in writer.block(2, 5)]
        lines += ["  show(a + b);", "}", ""]
        for instance in ["<int>", "<char>"] if templated else [""]:
            calls += [
                f"  depth = 0, f{number}{instance}({rng.randrange(99)}, {rng.randrange(99)});"
                for _ in range(2)
            ]
        calls.append(f'  std::printf("f{number} %u %u %u\\n", trace, checks, state());')
    source += ["int main() {", "  CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));"]
    # A kernel's first launch can wait for other streams, and so hide a race.
    source += ["  queue(0), launch(0), state();", *calls, "}", ""]
    return "\n".join(header), "\n".join(source)


def write(folder: Path, seed: int, functions: int) -> Path:
    """Writes SEED.cu and SEED.oracle.cu with their headers, and gives the path of the first."""
    folder.mkdir(parents=True, exist_ok=True)
    for stem, is_oracle in ((f"{seed}", False), (f"{seed}.oracle", True)):
        header, source = program(seed, functions, is_oracle)
        (folder / f"{stem}.cuh").write_text(header)
        (folder / f"{stem}.cu").write_text(source)
    return folder / f"{seed}.cu"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=400)
    parser.add_argument("--functions", type=int, default=50, help="in each program")
    args = parser.parse_args()
    for seed in range(args.seed, args.seed + args.programs):
        write(args.folder, seed, args.functions)


if __name__ == "__main__":
    main()
