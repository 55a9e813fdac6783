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

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The compile-fail tests compare rustc's messages, and clippy's lints change with each release.
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt,rust-analyzer,rust-src
      - run: rustup default 1.95.0
      - run: bash .ci/run

  minimum-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.89.0 --profile minimal
      - run: cargo +1.89.0 check --locked --package cuda-inline --package cargo-cuda-inline --all-features
