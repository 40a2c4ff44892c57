name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    # Debian packages Chromium and its headless shell. Ubuntu has only a snap.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Let git read the checkout, which another user than the container's owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  # In the images' own Debian, and outside Docker, whose build caches end with the runner.
  binaries:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - name: Build each as its Dockerfile does
        run: |
          cargo build --profile dist --locked --package cloche
          cargo build --profile dist --locked --package cloche-pod
      - uses: actions/upload-artifact@v4
        with:
          name: cluster-binaries
          path: |
            target/dist/cloche
            target/dist/cloche-browser
          retention-days: 1

  cluster:
    needs: binaries
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: tests/cluster/install-tools
      - uses: helm/kind-action@v1
        with:
          install_only: true
      - name: Let Chromium's sandbox make user namespaces, which Ubuntu restricts
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/download-artifact@v4
        with:
          name: cluster-binaries
          path: target/dist
      - run: tests/cluster/run
        env:
          CLOCHE_BINARY: target/dist/cloche
