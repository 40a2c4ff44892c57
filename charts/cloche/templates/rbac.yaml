{{- $name := include "cloche.name" . }}
{{- $system := .Release.Namespace | quote }}
{{- $sessions := include "cloche.sessionNamespace" . | quote -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-controller, namespace: {{ $sessions }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [get, list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, delete]}
  - {apiGroups: [cloche.dev], resources: [browserpolicies/status, browsersessions/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, update]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-controller-system, namespace: {{ $system }}}
rules:
  - {apiGroups: [""], resources: [services], resourceNames: [{{ $name }}-egress], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}-controller], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-gateway, namespace: {{ $sessions }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, create, patch, delete]}
  {{- if .Values.browserSecrets.enabled }}
  # RBAC cannot select by label, so the gateway itself checks cloche.dev/browser-secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
    {{- with .Values.browserSecrets.names }}
    resourceNames: {{ toJson . }}
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-egress, namespace: {{ $sessions }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies, browsersessions], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
{{- range $role, $namespace := dict "controller" $sessions "controller-system" $system "gateway" $sessions "egress" $sessions }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}-{{ $role }}, namespace: {{ $namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-{{ trimSuffix "-system" $role }}, namespace: {{ $system }}}
{{- end }}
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
---
# Not the default account, to which a cloud identity may be attached.
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}-browser, namespace: {{ $sessions }}}
automountServiceAccountToken: false
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
