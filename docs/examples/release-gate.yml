# .github/workflows/release.yml: publishes the packages in dist/ only if their GPU code is clean.
name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: self-hosted # with ROCm, and hrrscrub in PATH; it needs no GPU
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: ./build-packages dist

      - name: Check all GPU code
        run: hrrscrub check -r dist --policy release-policy.json --report gate.html

      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

      - name: Keep the report, above all when it blocks the release
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gate
          path: gate.html
