# Copy to .gitlab-ci.yml.
stages: [evaluate, judge]

default:
  image: golang:1.26

variables:
  GIT_SUBMODULE_STRATEGY: normal

shard:
  stage: evaluate
  parallel: 4
  script:
    # GitLab counts from 1, and labtest from 0.
    - export LABTEST_SHARD="$((CI_NODE_INDEX - 1))/$CI_NODE_TOTAL"
    # A shard alone is inconclusive, which is exit code 3.
    - go tool labreport run -o "shard-$CI_NODE_INDEX.json" -trimpath -timeout 50m ./... || [ $? -eq 3 ]
  artifacts:
    when: always
    paths: [shard-*.json]

verdict:
  stage: judge
  when: always
  script:
    - go tool labreport -o report.html -o report.json -o junit.xml shard-*.json
  artifacts:
    when: always
    expose_as: Eval report
    paths: [report.html, report.json]
    reports:
      junit: junit.xml
