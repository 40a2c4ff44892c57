# A reverse SSH tunnel to a bastion, where deploy/examples/nginx.conf adds TLS.
gateway:
  publicUrl: https://cloche.example.com
tunnel:
  enabled: true
  bastion: cloche@bastion.example.com
  hostKey: ssh-ed25519 AAAA-the-rest-of-your-bastions-host-key
  keySecret: {name: cloche-tunnel}
