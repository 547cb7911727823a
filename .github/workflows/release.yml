# Builds all that a release offers, and tries each wheel on its own system. For a tag, it then drafts a
# release with the files, and publishes the page on GitHub Pages. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  page-and-firmware:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/build-page
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: web/dist/crosstab.html
      - run: |
          scripts/firmware-release "$RUNNER_TEMP/crosstab-firmware"
          tar -czf crosstab-firmware.tar.gz -C "$RUNNER_TEMP" crosstab-firmware
      - uses: actions/upload-artifact@v4
        with:
          name: firmware
          path: crosstab-firmware.tar.gz

  command:
    needs: page-and-firmware
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # It brings the old C library that the Linux commands are linked with.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with:
          name: page
          path: web/dist
      - run: scripts/build-command
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.system }}
          path: target/commands

  packages:
    needs: command
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: command-*
          merge-multiple: true
          path: target/commands
      - uses: actions/download-artifact@v4
        with:
          pattern: "{page,firmware}"
          merge-multiple: true
          path: dist
      - run: scripts/finish-release target/commands dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  try:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: |
          pip install pytest
          pip install --no-index --find-links dist crosstab
          npx --yes --package ./dist/crosstab-*.tgz crosstab --version
      - id: shop
        uses: ./
        continue-on-error: true
        with:
          command: pytest
          working-directory: tests/fixtures/tools/python/src
      - name: The sample's tests failed, and its fault was found
        env:
          STATUS: ${{ steps.shop.outputs.status }}
          PAGE: ${{ steps.shop.outputs.page }}
        working-directory: tests/fixtures/tools/python/src
        run: |
          test "$STATUS" = 1
          test -s "$PAGE"
          { crosstab why --last --format quickfix || true; } | grep '^shop/pricing.py:38:'

  draft:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}

  site:
    needs: try
    # A release candidate, such as v1.0.0-rc.1, leaves the site as it is.
    if: github.ref_type == 'tag' && !contains(github.ref_name, '-')
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    concurrency: github-pages
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: page
          path: site
      - run: mv site/crosstab.html site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v4
