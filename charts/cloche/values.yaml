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
  # Requests a minute for each identity.
  rateLimit: 3000
  requireOperatorId: false

# Approvals, the audit trail, saved logins, personas and artifacts.
store:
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

timeouts:
  # A session must be ready within this, image pull included.
  start: 3m
  # A caller of the gateway waits this long for a new session.
  open: 2m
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
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  # The volume whose files a policy can name in egress.denyFrom, such as
  # {persistentVolumeClaim: {claimName: blocklists}}.
  blocklistVolume: {}

gateway:
  # At most 1, since the store is SQLite.
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
  # default or full.
  toolProfile: default
  # Host names to accept, beyond the Service's, the Ingress's, localhost and IP addresses.
  allowedHosts: []
  # Web origins that may call the gateway, such as https://app.example.com.
  allowedOrigins: []
  # The address in links that the gateway gives out. Empty: the Ingress's, if there is one.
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

# For the controller, the gateway and the proxy. A policy's spec.pod places its browsers.
nodeSelector: {}
tolerations: []
