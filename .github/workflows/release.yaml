# Set the repository variable REGISTRY to a host and path, such as registry.example.com/team.
# For a registry other than GitHub's, also set the secrets REGISTRY_USER and REGISTRY_PASSWORD.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  REGISTRY: ${{ vars.REGISTRY }}

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the chart's version, and there is a registry
        run: |
          grep -qx "version: ${GITHUB_REF_NAME#v}" charts/cloche/Chart.yaml
          grep -qx "appVersion: ${GITHUB_REF_NAME#v}" charts/cloche/Chart.yaml
          test -n "$REGISTRY"

  checks:
    needs: version
    uses: ./.github/workflows/checks.yaml

  advisories:
    needs: version
    uses: ./.github/workflows/advisories.yaml

  images:
    needs: [checks, advisories]
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
      USER_NAME: ${{ secrets.REGISTRY_USER || github.actor }}
      PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
    steps:
      - uses: actions/checkout@v4
      - run: docker login "${REGISTRY%%/*}" --username "$USER_NAME" --password-stdin <<<"$PASSWORD"
      - name: Build and push the images, and take the binary out of the controller's
        run: |
          for part in controller browser headed; do
            image=$REGISTRY/cloche-$part:${GITHUB_REF_NAME#v}-$ARCH
            source=(--file "Dockerfile.$part")
            if [ "$part" = headed ]; then source=(--file Dockerfile.browser --target headed); fi
            docker build "${source[@]}" --tag "$image" .
            docker push "$image"
          done
          image=$REGISTRY/cloche-controller:${GITHUB_REF_NAME#v}-$ARCH
          docker cp "$(docker create "$image"):/usr/local/bin/cloche" cloche
          tar -czf "cloche-$GITHUB_REF_NAME-linux-$ARCH.tar.gz" cloche LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: linux-${{ matrix.arch }}
          path: cloche-*.tar.gz

  macos:
    needs: checks
    strategy:
      matrix:
        include:
          - {runner: macos-15, arch: arm64}
          - {runner: macos-15-intel, arch: amd64}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --profile dist --locked --package cloche
          cp target/dist/cloche .
          tar -czf "cloche-$GITHUB_REF_NAME-macos-$ARCH.tar.gz" cloche LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: macos-${{ matrix.arch }}
          path: cloche-*.tar.gz

  # They are assets of the release, and go to no registry.
  packages:
    needs: [images, macos]
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, platform: linux-amd64}
          - {runner: ubuntu-24.04-arm, platform: linux-arm64}
          - {runner: macos-15, platform: macos-arm64}
          - {runner: macos-15-intel, platform: macos-amd64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: astral-sh/setup-uv@v6
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.platform }}
      - name: Build the wheel and the npm package
        run: |
          tar -xzf cloche-*.tar.gz cloche
          uv run --no-project --python 3.13 --with-requirements packaging/requirements.txt \
            python packaging/build cloche "$PLATFORM" dist
      - name: uvx and npx start this version
        working-directory: dist
        run: |
          test "$(uvx --from ./*.whl cloche --version)" = "cloche ${GITHUB_REF_NAME#v}"
          test "$(npx --yes --package "$PWD"/*.tgz cloche --version)" = "cloche ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}-packages
          path: dist

  publish:
    needs: packages
    permissions:
      contents: write
      packages: write
    runs-on: ubuntu-24.04
    env:
      USER_NAME: ${{ secrets.REGISTRY_USER || github.actor }}
      PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          pattern: "{linux,macos}-*"
          merge-multiple: true
      - run: |
          docker login "${REGISTRY%%/*}" --username "$USER_NAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USER_NAME" --password-stdin <<<"$PASSWORD"
      - name: Join the architectures under one tag
        run: |
          for part in controller browser headed; do
            image=$REGISTRY/cloche-$part:${GITHUB_REF_NAME#v}
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          done
      - name: Publish the chart and the manifests, pointing at those images
        run: |
          sed -i "s|^imageRegistry: .*|imageRegistry: $REGISTRY|" charts/cloche/values.yaml
          helm package charts/cloche --destination dist
          helm push "dist/cloche-${GITHUB_REF_NAME#v}.tgz" "oci://$REGISTRY/charts"
          deploy/generate manifests >dist/cloche.yaml
          cp crds/cloche.yaml dist/cloche-crds.yaml
      - run: |
          (cd dist && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/* SHA256SUMS
