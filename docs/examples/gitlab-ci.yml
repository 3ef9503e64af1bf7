# .gitlab-ci.yml: records a capture, and publishes it only once it is clean.
capture:
  tags: [gpu] # a runner with a GPU, and hrrscrub in PATH
  script:
    - HIP_HRR_CAPTURE_CONSENT=yes HIP_HRR_CAPTURE_OUTPUT=capture.hrr ./my-program
    - hrrscrub scrub capture.hrr -o candidate.tar.zst --policy policy.json --report scrub.json
    - hrrscrub compare capture.hrr candidate.tar.zst --policy policy.json --report compare.json
    # Artifacts are kept on failure too, so the capture gets this name last.
    - mv candidate.tar.zst clean.tar.zst
  artifacts:
    when: always
    paths:
      - clean.tar.zst
      - scrub.json
      - compare.json
