# Chromium gets security fixes far more often than Cloche gets releases. This builds the latest
# release's browser images again on Debian's current packages, as VERSION-YYYYMMDD. A release's own
# tag never moves. It needs the same REGISTRY as release.yaml.
name: Browser image

on:
  schedule:
    - cron: "43 4 * * 5"
  workflow_dispatch:

permissions:
  contents: read

env:
  REGISTRY: ${{ vars.REGISTRY }}

jobs:
  release:
    if: vars.REGISTRY != ''
    runs-on: ubuntu-24.04
    outputs:
      ref: ${{ steps.latest.outputs.ref }}
      tag: ${{ steps.latest.outputs.tag }}
    steps:
      - id: latest
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          ref=$(gh release view --repo "$GITHUB_REPOSITORY" --json tagName --jq .tagName)
          printf 'ref=%s\ntag=%s\n' "$ref" "${ref#v}-$(date -u +%Y%m%d)" >>"$GITHUB_OUTPUT"

  images:
    needs: release
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TAG: ${{ needs.release.outputs.tag }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ needs.release.outputs.ref }}
      - run: |
          docker build --pull --file Dockerfile.browser --tag "$REGISTRY/cloche-browser:$TAG" .
          docker build --pull --file Dockerfile.browser --target headed --tag "$REGISTRY/cloche-headed:$TAG" .
      - name: Get that release's cloche, since the browser images have no doctor
        env:
          GH_TOKEN: ${{ github.token }}
          REF: ${{ needs.release.outputs.ref }}
          ARCH: ${{ matrix.arch }}
        run: gh release download "$REF" --pattern "cloche-$REF-linux-$ARCH.tar.gz" --output - | tar -xz cloche
      # As root, since Docker's seccomp profile keeps Chromium from making its sandbox.
      - name: The new Chromium loads an allowed page, and does not reach another
        run: |
          run=(docker run --rm --user 0 --volume "$PWD/cloche:/cloche:ro" --entrypoint tini)
          "${run[@]}" "$REGISTRY/cloche-browser:$TAG" -- /cloche doctor
          "${run[@]}" "$REGISTRY/cloche-headed:$TAG" -- /cloche doctor --chromium /usr/bin/chromium
      - env:
          USER_NAME: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USER_NAME" --password-stdin <<<"$PASSWORD"
          for part in browser headed; do docker push "$REGISTRY/cloche-$part:$TAG"; done

  publish:
    needs: [release, images]
    permissions:
      packages: write
    runs-on: ubuntu-24.04
    env:
      TAG: ${{ needs.release.outputs.tag }}
      USER_NAME: ${{ secrets.REGISTRY_USER || github.actor }}
      PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
    steps:
      - name: Join the architectures under one tag
        run: |
          docker login "${REGISTRY%%/*}" --username "$USER_NAME" --password-stdin <<<"$PASSWORD"
          for part in browser headed; do
            image=$REGISTRY/cloche-$part:$TAG
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
            echo "- $image" >>"$GITHUB_STEP_SUMMARY"
          done
