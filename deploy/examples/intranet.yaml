# An internal application, on nodes set aside for browsers, with Chromium's own sandbox.
# The chart's policyCaps must allow its ranges, its node label and its taint.
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: intranet
spec:
  egress:
    allow:
      - {host: erp.corp.example, ports: [8443]}
    privateRanges: [10.20.0.0/16]
    direct:
      - {cidr: 10.30.0.0/24, ports: [443]}
  actions:
    mode: Allow
    grants: [Downloads, Uploads]
  pod:
    sandbox: Chromium # needs deploy/seccomp/chromium.json on these nodes
    nodeSelector: {pool: browsers}
    tolerations:
      - {key: browsers, operator: Exists, effect: NoSchedule}
    resources:
      requests: {cpu: 1, memory: 1Gi}
      limits: {memory: 4Gi, ephemeral-storage: 4Gi}
