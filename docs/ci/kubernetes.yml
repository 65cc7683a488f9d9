# Started by kubernetes.sh. The image holds Go and your module, with its
# dependencies, in its working directory.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: evals-
spec:
  completionMode: Indexed
  completions: 4 # the number after the slash below
  parallelism: 4
  backoffLimit: 4
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: your-image:your-commit
          # The log is the result. A failed test must not fail the pod, or it
          # would be run again until it happened to pass.
          command:
            - sh
            - -c
            - LABTEST_SHARD="$JOB_COMPLETION_INDEX/4" go test -json -count=1 -trimpath -timeout 50m ./... || true
