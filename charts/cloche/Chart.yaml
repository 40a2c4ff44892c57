apiVersion: v2
name: cloche
description: Disposable Chromium browsers for AI agents, held to a policy
type: application
version: 0.1.0
appVersion: 0.1.0
# The CRDs' validation rules use CEL's IP and CIDR functions.
kubeVersion: ">=1.31.0-0"
