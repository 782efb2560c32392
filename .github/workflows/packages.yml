# Builds the packages, tests them, and for a tag attaches them to a draft release.
name: packages
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - name: Build and test the packages
        run: |
          # The tests hide folders in a namespace of their own, which Ubuntu forbids by default.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test-packages
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: dist/
  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - run: gh run download "$GITHUB_RUN_ID" --name packages --dir dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "" dist/*
