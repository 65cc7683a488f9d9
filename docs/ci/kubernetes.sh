#!/bin/sh
# Runs the Job of kubernetes.yml, and judges its shards together. Run it in your
# module, with kubernetes.yml beside this script.
set -eu

job=$(kubectl create -f "$(dirname "$0")/kubernetes.yml" -o jsonpath='{.metadata.name}')
# kubectl wait for Complete would outlast a Job that has Failed. The Job's
# deadline ends this loop, and the report says which shards are missing.
while :; do
	state=$(kubectl get "job/$job" -o jsonpath='{.status.conditions[?(@.status=="True")].type}')
	case $state in *Complete* | *Failed*) break ;; esac
	sleep 10
done

logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT
for pod in $(kubectl get pods -l "job-name=$job" --field-selector status.phase=Succeeded -o name); do
	kubectl logs "$pod" >"$logs/${pod#pod/}.jsonl"
done
set -- "$logs"/*.jsonl
if [ ! -e "$1" ]; then
	echo "no shard finished: see kubectl describe job/$job" >&2
	exit 3
fi
go tool labreport -o report.html -o report.json "$@"
