# What scripts/test cannot reach offline: the pinned nixpkgs, official Godot builds, macOS and Windows.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  scripts-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      # scripts/actionlint installs with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Ubuntu denies these to unconfined programs, and nix/test runs Nix's sandbox without root.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test

  official-godot:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      # gdextest.lock pins the official 4.5.
      - run: cargo run --locked --bin gdextest -- test --locked --reproducible --json "$RUNNER_TEMP/results.json"
      - uses: actions/upload-artifact@v4
        with:
          name: bare-${{ matrix.os }}
          path: ${{ runner.temp }}/results.json

  nix:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31
      - run: nix flake check --print-build-logs --no-update-lock-file
      - run: nix run .#godot -- --headless --version
      - run: nix run .#gdextest -- test --locked --reproducible --json "$RUNNER_TEMP/results.json"
      - uses: actions/upload-artifact@v4
        with:
          name: nix-${{ matrix.os }}
          path: ${{ runner.temp }}/results.json

  same-results:
    needs: [official-godot, nix]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v5
      - run: |
          for os in ubuntu-24.04 macos-15; do
            cmp "bare-$os/results.json" "nix-$os/results.json"
          done
