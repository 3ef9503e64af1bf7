# .github/workflows/capture.yml: records a capture, and publishes it only once it is clean.
name: Publish a capture
on: workflow_dispatch

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  capture:
    runs-on: self-hosted # with a GPU, and hrrscrub in PATH
    steps:
      - uses: actions/checkout@v4

      - name: Record
        run: HIP_HRR_CAPTURE_CONSENT=yes HIP_HRR_CAPTURE_OUTPUT=capture.hrr ./my-program

      - name: Scrub
        run: hrrscrub scrub capture.hrr -o clean.tar.zst --policy policy.json --report scrub.sarif

      - name: Prove that nothing else changed
        run: hrrscrub compare capture.hrr clean.tar.zst --policy policy.json --report compare.json

      - uses: actions/upload-artifact@v4
        with:
          name: capture
          path: |
            clean.tar.zst
            compare.json

      - name: Show the findings, above all when they block the release
        if: ${{ !cancelled() && hashFiles('scrub.sarif') != '' }}
        continue-on-error: true # it fails in a repository without code scanning
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: scrub.sarif
