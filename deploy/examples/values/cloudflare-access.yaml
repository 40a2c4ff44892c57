# Behind a Cloudflare Tunnel that leads to http://cloche-gateway.cloche.svc:8000, with Access before it.
gateway:
  publicUrl: https://cloche.example.com
auth:
  cloudflareAccess:
    issuer: https://example.cloudflareaccess.com
    audiences: [the-aud-tag-of-your-application]
    roles:
      - email=ada@example.com role=operator
      - common_name=the-client-id-of-a-service-token.access role=agent policies=shop
