# .github/workflows/cusym.yml, for a runner that has the CUDA Toolkit and cusym.
name: cusym
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  cusym:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - run: cusym --format=sarif > cusym.sarif || test $? -eq 1
      - uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: cusym.sarif
      - run: cusym --format=github
  clang-tidy:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - run: cusym compdb
      # clang-tidy carries on without a module that fails to load; this does not.
      - run: clang-tidy-22 --load=/usr/lib/cusym-tidy.so --checks='-*,cuda-symbol-*' --verify-config
      - run: >
          git ls-files -z '*.cu' | xargs -0 clang-tidy-22 -p build/cusym
          --load=/usr/lib/cusym-tidy.so --checks='-*,cuda-symbol-*' --warnings-as-errors='*'
