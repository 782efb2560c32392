"""Generates projects whose time goes to a large library, laid out as real ones are."""

import json
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

RANGE = """\
#pragma once
#include "version.h"
#include <vector>

struct Range {
  float low, high;
};
"""

# The files take turns with these, before they include the library.
OPENINGS = [
    "#define BLOCK_SIZE 256\n",
    "#define THRUST_IGNORE_DEPRECATED_API\nconstexpr int threads = 128;\n",
    "typedef float real;\nvoid report(const char *text);\n",
]

THRUST = """\
#include <cstdio>
{opening}#include "range.h"
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>

__device__ float limit{number};

Range sorted{number}(const thrust::host_vector<float> &values) {{
  thrust::device_vector<float> copy = values;
  thrust::sort(copy.begin(), copy.end(){order});
  limit{number} = copy.back();
  return {{copy.front(), copy.back()}};
}}
"""

# With a lambda of the project's, Thrust's templates have to be instantiated.
OWN_ORDER = ", [] __device__(float a, float b) { return a > b; }"

TORCH = """\
{opening}#include <torch/extension.h>
#include "range.h"

__constant__ float gain{number};

template <class T> __global__ void scale{number}(T *values, int count) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    values[i] *= gain{number};
}}

torch::Tensor scaled{number}(const torch::Tensor &input, Range range) {{
  TORCH_CHECK(input.is_cuda(), "the input must be on a GPU");
  torch::Tensor output = input.contiguous().clone();
  const int count = output.numel();
  gain{number} = range.high - range.low;
  AT_DISPATCH_FLOATING_TYPES(output.scalar_type(), "scale", [&] {{
    scale{number}<<<(count + 255) / 256, 256>>>(output.data_ptr<scalar_t>(), count);
  }});
  return output;
}}
"""


def write_database(project: Path, flags: Sequence[str]) -> list[Path]:
    """Lists the project's sources in its database, and returns them."""
    files = sorted(project.glob("*.cu"))
    command = ["nvcc", "--extended-lambda", "-Iinclude", *flags, "-c"]
    entries = [
        {"directory": str(project), "file": file.name, "arguments": [*command, file.name]}
        for file in files
    ]
    (project / "compile_commands.json").write_text(json.dumps(entries))
    return files


def write_sources(project: Path, source: str, count: int) -> None:
    (project / "include").mkdir(parents=True)
    (project / "include/range.h").write_text(RANGE)
    (project / "include/version.h").write_text('#define VERSION "1.0"\n')
    for number in range(count):
        opening, order = OPENINGS[number % len(OPENINGS)], "" if number % 2 else OWN_ORDER
        text = source.format(number=number, opening=opening, order=order)
        (project / f"{number:02}.cu").write_text(text)


def thrust(project: Path, cccl: Path) -> list[Path]:
    """24 files with a finding each, and their own copy of the folder `cccl`."""
    write_sources(project, THRUST, 24)
    shutil.copytree(cccl, project / "third_party/cccl")
    return write_database(project, ["-Ithird_party/cccl"])


def torch(project: Path, include: Path) -> list[Path]:
    """20 files with a finding each, with the flags that setuptools gives an extension."""
    write_sources(project, TORCH, 20)
    folders = [include, include / "torch/csrc/api/include", sysconfig.get_path("include")]
    return write_database(project, ["-std=c++20", *(f"-I{folder}" for folder in folders)])
