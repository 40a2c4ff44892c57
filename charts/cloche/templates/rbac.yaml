{{- $name := include "cloche.name" . }}
{{- $system := .Release.Namespace | quote -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-controller-system, namespace: {{ $system }}}
rules:
  - {apiGroups: [""], resources: [services], resourceNames: [{{ $name }}-egress], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  # Some clusters let only those who may delete an object give it an owner.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}-controller], verbs: [get, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}-controller-system, namespace: {{ $system }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-controller-system}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-controller, namespace: {{ $system }}}
---
# The controller's only right outside a namespace: to see whether the CRDs are older than the controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "{{ $name }}:{{ .Release.Namespace }}:crds"}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [browserpolicies.cloche.dev, browsersessions.cloche.dev]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "{{ $name }}:{{ .Release.Namespace }}:crds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ $name }}:{{ .Release.Namespace }}:crds"}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-controller, namespace: {{ $system }}}
