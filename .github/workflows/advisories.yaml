# Apart from the checks, since a new advisory can fail a commit that has not changed.
name: Advisories

on:
  schedule:
    - cron: "17 5 * * *"
  push:
    branches: [main]
  pull_request:
    paths: [Cargo.lock, deny.toml]
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: |
          micromamba create --yes --quiet --prefix "$RUNNER_TEMP/deny" --override-channels --channel conda-forge cargo-deny
          "$RUNNER_TEMP/deny/bin/cargo-deny" --locked check advisories
