# Copy to .github/workflows/evals.yml.
name: evals

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  evals:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read # to fetch main's report
      pull-requests: write # to comment; a fork's token is read-only all the same
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Evaluate
        run: go tool labreport run -o report.html -o report.json -o summary.md -timeout 50m ./...
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.*
          overwrite: true
      - name: Compare with main
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
        # --event push leaves out a fork's own branch called main.
        run: |
          id=$(gh run list --workflow evals.yml --branch main --event push --status success \
            --limit 1 --json databaseId --jq '.[0].databaseId // empty')
          if [ -z "$id" ] || ! gh run download "$id" --name report --dir "$RUNNER_TEMP/main"; then
            echo "Main has no report to compare with." >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          code=0
          go tool labreport diff -o diff.md "$RUNNER_TEMP/main/report.json" report.json || code=$?
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
          # The gates above give the verdict. The diff's own, 1 or 3, is only shown.
          [ "$code" -eq 1 ] || [ "$code" -eq 3 ] || exit "$code"
      - name: Comment
        # Neither a fork's token nor Dependabot's can be counted on to write.
        if: >-
          ${{ !cancelled() && hashFiles('diff.md') != '' && github.actor != 'dependabot[bot]'
          && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          PR_NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$PR_NUMBER" --body-file diff.md --edit-last --create-if-none
