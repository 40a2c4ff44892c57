# Put before both repositories, such as registry.example.com/team.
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
# Such as [{name: regcred}]. They must exist in the session namespace too.
imagePullSecrets: []

# Where policies, sessions and browser pods live. It must exist. Empty: the release's namespace.
sessionNamespace: ""

# A Secret with the keys token, controller, gateway and egress. Empty: the chart makes one, and
# keeps it across upgrades. Set it if you render with `helm template`, as Argo CD does.
existingSecret: ""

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

gateway:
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
