# Every public site, with no clicking or typing, since it sets no actions.mode.
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: research
spec:
  egress:
    allow:
      - host: "*"
  limits:
    maxSessions: 50
    ttl: 20m
    idleTimeout: 3m
