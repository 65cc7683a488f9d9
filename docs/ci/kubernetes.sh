#!/bin/sh
# Runs the Job of kubernetes.yml, and judges its shards together. Run it in your
# module, with kubernetes.yml beside this script.
set -eu

job=$(kubectl create -f "$(dirname "$0")/kubernetes.yml" -o jsonpath='{.metadata.name}')
# If the Job does not complete, the report says which shards are missing.
kubectl wait --for=condition=complete --timeout=1h "job/$job" || true

logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT
for pod in $(kubectl get pods -l "job-name=$job" --field-selector status.phase=Succeeded -o name); do
	kubectl logs "$pod" >"$logs/${pod#pod/}.jsonl"
done
go tool labreport -o report.html -o report.json "$logs"/*.jsonl
