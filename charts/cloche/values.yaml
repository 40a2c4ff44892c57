# Put before each repository, such as registry.example.com/team.
imageRegistry: ""
# The controller, the gateway and the proxy. An empty tag is the chart's appVersion.
image:
  repository: cloche-controller
  tag: ""
  pullPolicy: IfNotPresent
browser:
  image:
    repository: cloche-browser
    tag: ""
    pullPolicy: IfNotPresent
  # For headed sessions: full Chromium and a virtual display. It is pulled as the one above is.
  headedImage:
    repository: cloche-headed
    tag: ""
# Such as [{name: regcred}]. They must exist in the session namespace too.
imagePullSecrets: []

# Where policies, sessions and browser pods live. It must exist. Empty: the release's namespace.
sessionNamespace: ""
# More such namespaces, one for each tenant. They must exist too.
tenantNamespaces: []
# The most that a policy may open: {default: CAPS, namespaces: {NAME: CAPS}}. See docs/capacity.md.
# Empty: with one namespace nothing is capped, and with several no policy opens a private address.
policyCaps: {}
# How many requests may wait for a place. 0 refuses at once.
queueLength: 100

# A Secret with the keys controller, gateway, egress, verdicts, encryption and tokens. Empty: the
# chart makes one, and keeps it across upgrades. Set it if you render with `helm template`, as
# Argo CD does.
existingSecret: ""

auth:
  tokens:
    enabled: true
    # A Secret whose key `tokens` has lines such as: TOKEN name=ci role=agent policies=shop
    # Empty: that key of the Secret above, where the chart puts an agent, an operator and an admin.
    existingSecret: ""
  serviceAccounts:
    enabled: true
    # Tokens must be made out to this: kubectl create token NAME --audience cloche
    audience: cloche
    # The ClusterRoles <release>-agent, -operator and -admin. Turn it off for a second release of
    # the same name.
    createRoles: true
  oidc:
    # Setting it turns OIDC on. It needs an Ingress or gateway.publicUrl.
    issuer: ""
    # Empty: the public address, and its /mcp.
    audiences: []
    # Such as ["groups=platform role=operator"].
    roles: []
    # For signing in to the dashboard.
    clientId: ""
    clientSecret: {name: "", key: client-secret}
    scopes: []
  cloudflareAccess:
    # Setting it accepts the header that Access signs. Such as https://TEAM.cloudflareaccess.com.
    issuer: ""
    # The application's AUD tag.
    audiences: []
    # Such as ["email=ada@example.com role=operator"].
    roles: []
  # Requests a minute for each identity.
  rateLimit: 3000
  requireOperatorId: false

# Approvals, the audit trail, saved logins, personas and artifacts.
# They are in SQLite and files on one volume, unless postgres and s3 are set. Several gateways need both.
store:
  postgres:
    # Holds an address such as postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full.
    urlSecret: {name: "", key: url}
    # The server's CA, if it is a private one.
    caSecret: {name: "", key: ca.crt}
  s3:
    # s3://BUCKET or s3://BUCKET/PREFIX.
    url: ""
    region: ""
    # For a store other than Amazon's.
    endpoint: ""
    # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Empty: the identity that
    # gateway.serviceAccountAnnotations gives.
    credentialsSecret: ""
  # DANGER: with false they are erased whenever the gateway's pod is replaced.
  persistent: true
  size: 5Gi
  # Empty: the cluster's default class. SQLite needs a block or local volume, not NFS.
  storageClassName: ""
  # A PersistentVolumeClaim of your own.
  existingClaim: ""
  retention:
    audit: 2160h
    artifacts: 168h
    uploads: 24h
    # The pictures in sessions' traces.
    pictures: 24h
  # How long after it was saved a login may be loaded.
  authMaxAge: 720h
  # The most that one policy's artifacts may take up.
  artifactMiB: 512
  cleanupInterval: 1h

# For the built-in agent. apiKey names a Secret's key. An empty model or baseUrl is the default.
models:
  openai: {apiKey: {name: "", key: api-key}, model: "", baseUrl: ""}
  claude: {apiKey: {name: "", key: api-key}, model: "", baseUrl: ""}
  gemini: {apiKey: {name: "", key: api-key}, model: "", baseUrl: ""}
  # Which of them finds things in screenshots.
  visionProvider: ""

# Announces each approval, signed with that key of a Secret in the release's namespace.
webhook:
  url: ""
  secret: {name: "", key: secret}

# The gateway's right to get the Secrets that policies type, in the session namespace.
browserSecrets:
  enabled: true
  # Only these. Empty: any, though it uses only those labelled cloche.dev/browser-secret=true.
  names: []

# DANGER: with false, pages load even on a cluster that ignores NetworkPolicy, where a page that
# takes over its browser can reach all that a pod can.
isolationProof: true

metrics: true
logLevel: info

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: {enabled: false, interval: 30s}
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
  # Holds headers for the collector: NAME=VALUE,NAME=VALUE.
  headersSecret: {name: "", key: headers}

timeouts:
  # A session must be ready within this, image pull included.
  start: 3m
  # A caller of the gateway waits this long for a new session.
  open: 2m
  # A request waits this long for a place, under a policy's maxSessions or a quota.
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
  replicas: 1
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}

egress:
  replicas: 1
  # By CPU, in place of replicas.
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 75}
  # How long a proxy that is stopping keeps its open tunnels.
  drainSeconds: 30
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  # The volume whose files a policy can name in egress.denyFrom, such as
  # {persistentVolumeClaim: {claimName: blocklists}}.
  blocklistVolume: {}

gateway:
  # More than 1 needs store.postgres and store.s3.
  replicas: 1
  # By CPU, in place of replicas. It needs them too.
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 75}
  # How long a gateway that is stopping lets its calls finish.
  drainSeconds: 60
  # For a cloud identity, such as eks.amazonaws.com/role-arn.
  serviceAccountAnnotations: {}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
  # default or full.
  toolProfile: default
  # A ConfigMap of site files, each under a key NAME.yaml. The gateway reads them when it starts.
  sitesConfigMap: ""
  # Host names to accept, beyond the Service's, the Ingress's, localhost and IP addresses.
  allowedHosts: []
  # Web origins that may call the gateway, such as https://app.example.com.
  allowedOrigins: []
  # The address in links that the gateway gives out. Empty: the Ingress's or the route's.
  publicUrl: ""
  # NetworkPolicy peers that may reach the gateway's port 8000. Empty: anyone.
  allowFrom: []

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # The certificate's Secret. Empty: <release>-tls. TLS is always on, since tokens cross it.
  tlsSecretName: ""

# A route of the Gateway API.
httpRoute:
  enabled: false
  host: ""
  # An HTTPS listener, such as [{name: public, namespace: gateways, sectionName: https}].
  parentRefs: []
  # 0s is no limit, which event streams and WebSockets need. Empty: the implementation's own.
  timeout: 0s

# A sidecar that opens a port on an SSH server, and leads it to the gateway.
tunnel:
  enabled: false
  # USER@HOST or USER@HOST:PORT.
  bastion: ""
  # The line in its /etc/ssh/ssh_host_ed25519_key.pub. No other key is accepted.
  hostKey: ""
  # The private key to sign in with.
  keySecret: {name: "", key: ssh-privatekey}
  # On the bastion's loopback.
  remotePort: 8000
  # DANGER: with true it is on every address of the bastion, as plain HTTP.
  unsafePublicBind: false
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 128Mi}

# How long a gateway or a proxy that is to stop still takes new connections. Raise it if your Service
# or load balancer is slower to drop a pod.
shutdownDelaySeconds: 5
# Lets a node's drain take only one pod at a time, of each component that has several.
disruptionBudgets: true
# Keeps a component's replicas apart. Add topology.kubernetes.io/zone if every node has that label.
spreading:
  topologyKeys: [kubernetes.io/hostname]
  whenUnsatisfiable: ScheduleAnyway

# For the controller, the gateway and the proxy. A policy's spec.pod places its browsers.
nodeSelector: {}
tolerations: []
