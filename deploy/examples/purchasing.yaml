# An agent that signs in with a password that it never sees. Searching and filling the cart pass,
# and every other write waits for a person. It needs:
#
#   kubectl create secret generic supplier --from-file password
#   kubectl label secret supplier cloche.dev/browser-secret=true
#   kubectl create configmap blocklist --from-file hosts.gz
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: purchasing
spec:
  egress:
    allow:
      - host: supplier.example.com
      - {host: supplier.example.com, methods: [POST], paths: [/login, /search, /cart]}
      - {host: "*.cdn.example.net", methods: [GET, HEAD, OPTIONS]}
    denyFrom:
      - configMapKeyRef: {name: blocklist, key: hosts.gz}
  approvals:
    ttl: 30m
    rules:
      - {kind: Payment, paths: [/orders/confirm]}
  secrets:
    - name: supplier-password
      secretKeyRef: {name: supplier, key: password}
      hosts: [supplier.example.com]
  redaction:
    patterns: ["CUST-[0-9]{8}"]
