# For your tailnet only, through Tailscale's Kubernetes operator, which also gets the certificate.
ingress:
  enabled: true
  className: tailscale
  # The machine's name, and then your tailnet's.
  host: cloche.example-tailnet.ts.net
