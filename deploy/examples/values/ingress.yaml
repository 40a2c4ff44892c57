# An Ingress. The annotations are ingress-nginx's: give another controller the same limits.
ingress:
  enabled: true
  host: cloche.example.com
  className: nginx
  tlsSecretName: cloche-tls
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "300"
    nginx.ingress.kubernetes.io/proxy-body-size: 101m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
