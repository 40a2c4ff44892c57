# A route on the HTTPS listener of your Gateway, whose allowedRoutes must admit this namespace.
httpRoute:
  enabled: true
  host: cloche.example.com
  parentRefs:
    - {name: public, namespace: gateways, sectionName: https}
