# docs/reference/values.md is generated from this file, so each value needs a comment above it.

# Put before each repository, such as registry.example.com/team.
imageRegistry: ""
image:
  # The image of the controller, the gateway and the proxy.
  repository: cloche-controller
  # Its tag. Empty: the chart's appVersion.
  tag: ""
  # When nodes pull it.
  pullPolicy: IfNotPresent
browser:
  image:
    # The image of browser pods.
    repository: cloche-browser
    # Its tag. Empty: the chart's appVersion.
    tag: ""
    # When nodes pull it, and the headed one.
    pullPolicy: IfNotPresent
  headedImage:
    # The image for headed sessions: full Chromium and a virtual display.
    repository: cloche-headed
    # Its tag. Empty: the chart's appVersion.
    tag: ""
  # More labels for browser pods. They replace none of Cloche's own.
  podLabels: {}
  # More annotations for them. These do replace what Cloche tells autoscalers.
  podAnnotations: {}
  # Their PriorityClass.
  priorityClassName: ""
  # Their affinity.
  affinity: {}
  # More variables, as a container takes them. Put no secret here or in a volume: a page may take
  # its pod over.
  extraEnv: []
  # More volumes, as a pod takes them.
  extraVolumes: []
  # Where those are mounted.
  extraVolumeMounts: []
# Secrets to pull the images with, such as [{name: regcred}]. They must exist in the session
# namespace too.
imagePullSecrets: []

# Where policies, sessions and browser pods live. It must exist, and only one release may use it.
# Empty: the release's namespace.
sessionNamespace: ""
# More such namespaces, one for each tenant. They must exist too. Session ids depend on which is the
# sessionNamespace, so keep that one.
tenantNamespaces: []
# The most that a policy may open: {default: CAPS, namespaces: {NAME: CAPS}}. See docs/operations.md.
# Empty: no policy opens a private address, chooses its nodes or reads a blocklist from a file.
policyCaps: {}
# How many requests may wait for room. 0 refuses at once.
queueLength: 100

# A Secret with the keys controller, gateway, egress, verdicts, encryption and tokens. Empty: the
# chart makes one, and keeps it across upgrades. Under `helm template`, as with Argo CD, a Job
# makes it once.
existingSecret: ""

auth:
  tokens:
    # Accepts named bearer tokens: see docs/identity.md.
    enabled: true
    # A Secret whose key `tokens` has lines such as `TOKEN name=ci role=agent policies=shop`. Empty:
    # that key of the Secret of keys, where the chart puts an agent, an operator and an admin.
    existingSecret: ""
  serviceAccounts:
    # Accepts ServiceAccount tokens, with roles from RBAC.
    enabled: true
    # Tokens must be made out to this: `kubectl create token NAME --audience cloche`.
    audience: cloche
    # The ClusterRoles <release>-agent, -operator and -admin. A second release of the same name gets
    # <release>-<namespace>-agent and so on. Under `helm template`, turn this off for the second.
    createRoles: true
  oidc:
    # The provider's address. Setting it turns OIDC on. It needs an Ingress or gateway.publicUrl.
    issuer: ""
    # A token must be made out to one of these. Empty: the public address, and its /mcp.
    audiences: []
    # Who has which role, such as ["groups=platform role=operator"]. OIDC needs at least one.
    roles: []
    # The dashboard's client at the provider, for signing in.
    clientId: ""
    # The key of a Secret that holds that client's secret, if it has one.
    clientSecret: {name: "", key: client-secret}
    # Scopes that MCP clients and the dashboard should ask for.
    scopes: []
    # The key of a ConfigMap that holds PEM authorities, which the provider is checked against
    # besides the public ones.
    authorities: {name: "", key: ca.crt}
  cloudflareAccess:
    # Setting it accepts the header that Access signs. Such as https://TEAM.cloudflareaccess.com.
    issuer: ""
    # The application's AUD tag.
    audiences: []
    # Who has which role, such as ["email=ada@example.com role=operator"].
    roles: []
  # Requests a minute for each identity.
  rateLimit: 3000
  # Refuses calls that have no X-Operator-Id header.
  requireOperatorId: false

# Approvals, the audit trail, saved logins, personas and artifacts. They are in SQLite and files on
# one volume, unless postgres and s3 are set. Several gateways need both.
store:
  postgres:
    # The key of a Secret that holds an address such as
    # `postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full`. Each gateway opens up to 10
    # connections.
    urlSecret: {name: "", key: url}
    # The key of a Secret that holds the server's CA, if it is a private one.
    caSecret: {name: "", key: ca.crt}
  s3:
    # Where files go: s3://BUCKET or s3://BUCKET/PREFIX.
    url: ""
    # The bucket's region.
    region: ""
    # The address of a store other than Amazon's.
    endpoint: ""
    # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Empty: the identity that
    # gateway.serviceAccountAnnotations gives.
    credentialsSecret: ""
  # Keeps SQLite and the files on a claim. DANGER: with false they are erased whenever the gateway's
  # pod is replaced.
  persistent: true
  # The size of that claim.
  size: 5Gi
  # Its class. Empty: the cluster's default. SQLite needs a block or local volume, not NFS.
  storageClassName: ""
  # A PersistentVolumeClaim of your own.
  existingClaim: ""
  retention:
    # How long audit events and ended sessions are kept, such as 10y, or forever.
    audit: 2160h
    # How long screenshots, PDFs, downloads, ended approvals and jobs, recorded acts and sessions'
    # saved states are kept.
    artifacts: 168h
    # How long copies of staged files are kept.
    uploads: 24h
    # How long the pictures in sessions' traces are kept.
    pictures: 24h
  # How long after it was saved a login may be loaded.
  authMaxAge: 720h
  # The most that one policy's artifacts may take up.
  artifactMiB: 512
  # How often what is old is removed.
  cleanupInterval: 1h

# For the built-in agent: see docs/agents.md.
models:
  openai:
    # The key of a Secret that holds the API key for OpenAI.
    apiKey: {name: "", key: api-key}
    # The model for a run that names none. Empty: Cloche's default.
    model: ""
    # The API's address. Empty: OpenAI's own.
    baseUrl: ""
  claude:
    # The key of a Secret that holds the API key for Anthropic.
    apiKey: {name: "", key: api-key}
    # The model for a run that names none. Empty: Cloche's default.
    model: ""
    # The API's address. Empty: Anthropic's own.
    baseUrl: ""
  gemini:
    # The key of a Secret that holds the API key for Google.
    apiKey: {name: "", key: api-key}
    # The model for a run that names none. Empty: Cloche's default.
    model: ""
    # The API's address. Empty: Google's own.
    baseUrl: ""
  # Which of them finds things in screenshots. Empty: the first that is set up.
  visionProvider: ""

webhook:
  # Where each approval and each request for a person is announced: see docs/approvals.md.
  url: ""
  # json, or slack for Slack's incoming webhooks.
  format: json
  # The key of a Secret, in the release's namespace, that signs it. The format json needs one.
  secret: {name: "", key: secret}

browserSecrets:
  # Lets the gateway get the Secrets that policies type or name as client certificates, in each
  # namespace of sessions.
  enabled: true
  # Only these. Empty: any, though it uses only those that opt in by a label.
  names: []

# A pod proves that its NetworkPolicy holds before it loads a page. DANGER: with false, pages load
# even on a cluster that ignores NetworkPolicy, where a page that takes over its browser can reach
# all that a pod can. Every session then says IsolationProofDisabled.
isolationProof: true

# Serves /metrics: see docs/operations.md.
metrics: true
# What the controller, the gateway, the proxy and the tunnel log.
logLevel: info

monitoring:
  serviceMonitor:
    # Has Prometheus scrape the components. It needs the Prometheus Operator's CRDs.
    enabled: false
    # How often it does.
    interval: 30s
  # A PrometheusRule of alerts. It needs those CRDs too, and the ServiceMonitor.
  alerts: false
  # The labels by which your Prometheus selects them, such as {release: kube-prometheus-stack}.
  labels: {}
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false

tracing:
  # Setting it sends OpenTelemetry traces, by OTLP over HTTP. Such as http://collector.otel:4318.
  endpoint: ""
  # The share of traces to keep, where the caller has not decided.
  sampleRatio: 1
  # The key of a Secret that holds headers for the collector: NAME=VALUE,NAME=VALUE.
  headersSecret: {name: "", key: headers}

timeouts:
  # A session must be ready within this, image pull included. Raise it, and timeouts.open, if nodes
  # pull images slowly.
  start: 3m
  # A caller of the gateway waits this long for a new session.
  open: 2m
  # A request waits this long for room, under a policy's maxSessions or a quota.
  queue: 15s
  # One exchange between the controller and a browser.
  link: 10s
  # A browser may stay silent this long before its session fails.
  unreachable: 2m
  # The proxy goes on this long without the API server, and then refuses every session.
  stale: 1m
  # A controller that has died stays the leader this long.
  lease: 30s

controller:
  # How many controllers run. They elect a leader.
  replicas: 1
  # The requests and limits of each.
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}
  # More labels for the controller's pods. They replace none of Cloche's own.
  podLabels: {}
  # More annotations for them.
  podAnnotations: {}
  # Their PriorityClass.
  priorityClassName: ""
  # Their affinity.
  affinity: {}
  # More variables, as a container takes them. One replaces the chart's own of that name.
  extraEnv: []
  # More volumes, as a pod takes them.
  extraVolumes: []
  # Where those are mounted.
  extraVolumeMounts: []

egress:
  # How many proxies run. Any of them serves any session.
  replicas: 1
  autoscaling:
    # Scales by CPU, in place of replicas. It needs metrics-server. Turning it on drops to one
    # replica for a moment.
    enabled: false
    # The fewest replicas.
    minReplicas: 2
    # The most replicas.
    maxReplicas: 10
    # The use to aim for, in percent of the CPU request.
    cpuPercent: 75
  # How long a proxy that is stopping keeps its open connections.
  drainSeconds: 30
  # The requests and limits of each proxy.
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  # The volume whose files a policy can name in egress.denyFrom, such as
  # {persistentVolumeClaim: {claimName: blocklists}}.
  blocklistVolume: {}
  # The key of a ConfigMap that holds PEM authorities, which sites are checked against besides the
  # public ones. Restart the proxy after an edit.
  authorities: {name: "", key: ca.crt}
  # The network's own proxy, such as http://proxy.corp.example:3128: see docs/policy.md.
  httpsProxy: ""
  # The key of a Secret that holds that address, if it has a password in it.
  httpsProxySecret: {name: "", key: url}
  # The domains, addresses and ranges that are reached without it.
  noProxy: []
  # More labels for the proxy's pods. They replace none of Cloche's own.
  podLabels: {}
  # More annotations for them.
  podAnnotations: {}
  # Their PriorityClass.
  priorityClassName: ""
  # Their affinity.
  affinity: {}
  # More variables, as a container takes them. One replaces the chart's own of that name.
  extraEnv: []
  # More volumes, as a pod takes them.
  extraVolumes: []
  # Where those are mounted.
  extraVolumeMounts: []

gateway:
  # How many gateways run. More than 1 needs store.postgres and store.s3.
  replicas: 1
  autoscaling:
    # Scales by CPU, in place of replicas. It needs metrics-server, store.postgres and store.s3.
    # Turning it on drops to one replica for a moment.
    enabled: false
    # The fewest replicas.
    minReplicas: 2
    # The most replicas.
    maxReplicas: 10
    # The use to aim for, in percent of the CPU request.
    cpuPercent: 75
  # How long a gateway that is stopping lets its calls finish. Without store.postgres and store.s3
  # it is 10 at most, since no other gateway serves meanwhile.
  drainSeconds: 60
  # For a cloud identity, such as eks.amazonaws.com/role-arn.
  serviceAccountAnnotations: {}
  # The requests and limits of each gateway.
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
  # How long a schedule runs after its author last saved it, unless the author has a token, whose
  # revocation stops it at once.
  scheduleRenewal: 720h
  # Which tools are listed: see docs/reference/tools.md.
  toolProfile: default
  # A ConfigMap of site files, each under a key NAME.yaml: see docs/agents.md. Restart the gateway
  # after an edit.
  sitesConfigMap: ""
  # Host names to accept, beyond the Service's, the Ingress's, localhost and IP addresses.
  allowedHosts: []
  # Web origins that may call the gateway, such as https://app.example.com.
  allowedOrigins: []
  # The address in links that the gateway gives out. Empty: the Ingress's or the route's.
  publicUrl: ""
  # NetworkPolicy peers that may reach the gateway's port 8000. Empty: anyone. Set it if you rely on
  # a default-deny, since the chart's rule adds to that.
  allowFrom: []
  # More labels for the gateway's pods. They replace none of Cloche's own.
  podLabels: {}
  # More annotations for them.
  podAnnotations: {}
  # Their PriorityClass.
  priorityClassName: ""
  # Their affinity.
  affinity: {}
  # More variables, as a container takes them. One replaces the chart's own of that name.
  extraEnv: []
  # More volumes, as a pod takes them.
  extraVolumes: []
  # Where those are mounted.
  extraVolumeMounts: []

ingress:
  # An Ingress before the gateway: see docs/identity.md.
  enabled: false
  # Its host name, which it needs.
  host: ""
  # Its IngressClass. Empty: the cluster's default.
  className: ""
  # Its annotations.
  annotations: {}
  # The certificate's Secret. Empty: <release>-tls. TLS is always on, since tokens cross it.
  tlsSecretName: ""

httpRoute:
  # A route of the Gateway API to the gateway: see docs/identity.md.
  enabled: false
  # Its host name, which it needs.
  host: ""
  # An HTTPS listener, such as [{name: public, namespace: gateways, sectionName: https}].
  parentRefs: []
  # How long a request may take. 0s is no limit, which event streams and WebSockets need. Empty: the
  # implementation's own.
  timeout: 0s

tunnel:
  # A sidecar that opens a port on an SSH server, and leads it to the gateway: see docs/identity.md.
  enabled: false
  # That server, as USER@HOST or USER@HOST:PORT.
  bastion: ""
  # The line in its /etc/ssh/ssh_host_ed25519_key.pub. No other key is accepted.
  hostKey: ""
  # The key of a Secret that holds the private key to sign in with, which has no passphrase.
  keySecret: {name: "", key: ssh-privatekey}
  # The port to open on the bastion's loopback.
  remotePort: 8000
  # DANGER: with true it is on every address of the bastion, as plain HTTP.
  unsafePublicBind: false
  # The sidecar's requests and limits.
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 128Mi}

# How long a gateway or a proxy that is to stop still takes new connections. Raise it if your Service
# or load balancer is slower to drop a pod.
shutdownDelaySeconds: 5
# Lets a node's drain take only one pod at a time, of each component that has several. Browser pods
# have no budget: an evicted one is saved, and resumes on the next call.
disruptionBudgets: true
spreading:
  # The node labels by which a component's replicas are kept apart. Add topology.kubernetes.io/zone
  # if every node has that label.
  topologyKeys: [kubernetes.io/hostname]
  # What the scheduler does when it cannot keep them apart.
  whenUnsatisfiable: ScheduleAnyway

# Labels that the nodes of the controller, the gateway and the proxy must have. A policy's spec.pod
# places its browsers.
nodeSelector: {}
# Node taints that those three tolerate.
tolerations: []
# Leaves pods' groups to OpenShift. The chart sees that by itself, except under `helm template`.
openShift: false
