# A pushed tag vX.Y.Z becomes a release, once every system has built and installed its archive.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # Native runners, because packaging runs the binary. The older Ubuntu asks for an older glibc.
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95.0-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/release --tag "$GITHUB_REF_NAME" --out "target/releases/download/$GITHUB_REF_NAME" archive
      - name: Install the archive, and test the example with it
        run: |
          # Windows' curl wants a drive letter, which only `pwd -W` gives.
          here=$(pwd -W 2>/dev/null || pwd)
          scripts/install --base-url "file:///${here#/}/target/releases" --version "$GITHUB_REF_NAME" --install-dir target/installed
          target/installed/gdextest test --locked
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/releases/download/${{ github.ref_name }}/
          if-no-files-found: error

  publish:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - run: scripts/release --tag "$GITHUB_REF_NAME" --base-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases" addon npm installer
      - run: sha256sum --check --strict ./*.sha256
        working-directory: target/dist
      - env:
          GH_TOKEN: ${{ github.token }}
          # A pre-release is not what install.sh takes as the latest.
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" target/dist/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
