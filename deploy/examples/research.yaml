# Every public site, with no clicking, typing or other write.
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: research
spec:
  egress:
    allow:
      - host: "*"
  actions:
    mode: ReadOnly
  limits:
    maxSessions: 50
    ttl: 20m
    idleTimeout: 3m
