# .github/workflows/cusym.yml. It needs no CUDA Toolkit and no build.
name: cusym
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  # Change this to where you keep cusym's wheel: a URL, or a path in the repository.
  CUSYM_WHEEL: ci/cusym-0.1.0-py3-none-manylinux_2_17_x86_64.whl
jobs:
  cusym:
    runs-on: ubuntu-24.04
    permissions:
      actions: read # upload-sarif needs it in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - name: Install cusym
        run: |
          python3 -m venv "$RUNNER_TEMP/cusym"
          # pip takes the second cusym from the wheel, and adds CUDA's headers.
          "$RUNNER_TEMP/cusym/bin/pip" install -q "${CUSYM_WHEEL:?}" 'cusym[cuda]'
          echo "$RUNNER_TEMP/cusym/bin" >> "$GITHUB_PATH"
      - run: cusym --format=github
      # These two feed code scanning. Leave them out if the repository does not have it.
      - if: ${{ !cancelled() }}
        run: cusym --format=sarif > cusym.sarif || test $? -eq 1
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cusym.sarif

  # In place of the job above, for those who run clang-tidy's own checks too.
  clang-tidy:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: Install cusym
        run: |
          python3 -m venv "$RUNNER_TEMP/cusym"
          "$RUNNER_TEMP/cusym/bin/pip" install -q "${CUSYM_WHEEL:?}" 'cusym[cuda]'
          echo "$RUNNER_TEMP/cusym/bin" >> "$GITHUB_PATH"
      - run: git ls-files -z '*.cu' | xargs -0 cusym-clang-tidy --warnings-as-errors='*'
