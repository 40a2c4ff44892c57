{{- if .Values.auth.serviceAccounts.enabled }}
{{- $name := include "cloche.name" . }}
{{- $own := printf "%s:%s:reviews" $name .Release.Namespace | quote -}}
# Lets the gateway ask who holds a token, and what RBAC lets them do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $own }}}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $own }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $own }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-gateway, namespace: {{ .Release.Namespace | quote }}}
{{- if .Values.auth.serviceAccounts.createRoles }}
{{- range $role, $verb := dict "agent" "use" "operator" "operate" "admin" "administer" }}
---
# Bind it in the session namespace. The verb means nothing to the API server itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ include "cloche.rolePrefix" $ }}-{{ $role }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [{{ $verb }}]}
{{- end }}
{{- end }}
{{- end }}
