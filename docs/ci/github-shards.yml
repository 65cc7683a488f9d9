# Copy to .github/workflows/evals.yml, and make "verdict" the required check.
name: evals

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      SHARD: ${{ strategy.job-index }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Evaluate one shard
        # A shard alone is inconclusive, which is exit code 3.
        run: |
          export LABTEST_SHARD="$SHARD/$SHARDS"
          go tool labreport run -o "shard-$SHARD.json" -trimpath -timeout 50m ./... || [ $? -eq 3 ]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ strategy.job-index }}
          path: shard-*.json
          overwrite: true

  verdict:
    needs: shard
    # GitHub counts a skipped job as a success, so this one must always run.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge and judge
        run: go tool labreport -o report.html -o report.json -o summary.md shard-*.json
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.*
          overwrite: true
