# From the repository's root: kind create cluster --config deploy/kind.yaml
# kind's own network plugin enforces NetworkPolicy from kind 0.24 on.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: cloche
nodes:
  - role: control-plane
    extraMounts:
      # For policies with pod.sandbox: Chromium.
      - hostPath: deploy/seccomp
        containerPath: /var/lib/kubelet/seccomp/cloche
        readOnly: true
