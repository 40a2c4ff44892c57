# Several replicas of each part, on PostgreSQL and S3, for two tenants. It needs metrics-server and
# the Prometheus Operator.
sessionNamespace: agents
tenantNamespaces: [team-a]
policyCaps:
  default: {grants: [Downloads, Uploads], warmBrowsers: 5, maxSessions: 100}
  namespaces:
    team-a: {privateRanges: [10.20.0.0/16], maxSessions: 500}

store:
  postgres:
    urlSecret: {name: cloche-postgres}
  s3:
    url: s3://example-bucket/cloche
    region: eu-central-1
    credentialsSecret: cloche-s3

controller:
  replicas: 2
egress:
  replicas: 3
gateway:
  autoscaling: {enabled: true}
  resources:
    requests: {cpu: 250m, memory: 128Mi}

models:
  claude:
    apiKey: {name: anthropic}

monitoring:
  serviceMonitor: {enabled: true}
  alerts: true
  dashboard: true
tracing:
  endpoint: http://collector.otel.svc:4318
  sampleRatio: 0.1
