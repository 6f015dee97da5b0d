# Builds a binary for each system, and tries it there. A tag such as v0.2.0 also makes a draft release of them.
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

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {runner: macos-15, target: aarch64-apple-darwin}
          # With the C runtime linked in, so that it needs no installer.
          - {runner: windows-2025, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update

      - name: Build
        run: cargo build --release --locked --target "$TARGET"

      - name: Pack it, and try what was packed
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: python .ci/release.py "target/$TARGET/release" "$TARGET" out --tag "$TAG"

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: out
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true

      # An auditor need not have the system that a package was sealed on.
      - name: Verify each system's demo on Linux
        run: |
          tar -xzf archives/huntproof-*-x86_64-unknown-linux-gnu.tar.gz --strip-components 1
          for package in demos/*; do ./huntproof verify "$package"; done

      - name: Draft the release
        if: github.ref_type == 'tag'
        working-directory: archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum huntproof-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "huntproof $GITHUB_REF_NAME" \
            --notes "CHANGELOG.md, in each archive, says what is new and how to upgrade." huntproof-* SHA256SUMS
