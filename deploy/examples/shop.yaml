# A policy, and a session under it.
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: shop
spec:
  egress:
    allow:
      - host: example.com
      - host: "*.example.com"
    deny: [ads.example.com]
  actions:
    mode: Allow
---
apiVersion: cloche.dev/v1alpha1
kind: BrowserSession
metadata:
  name: checkout
spec:
  policy: shop
  startUrl: https://example.com/
  ttl: 15m
