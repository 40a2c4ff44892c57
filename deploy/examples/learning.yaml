# For one run that you trust. `cloche policy suggest` then prints the policy to use in its place.
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: learning
spec:
  egress:
    mode: Audit
  limits:
    maxSessions: 1
