{{- $name := include "cloche.name" . }}
{{- $system := .Release.Namespace | quote }}
{{- range include "cloche.sessionNamespaces" . | splitList "," }}
{{- $sessions := quote . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-controller, namespace: {{ $sessions }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [get, list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, delete]}
  - {apiGroups: [cloche.dev], resources: [browserpolicies/status, browsersessions/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, update]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ $name }}-gateway, namespace: {{ $sessions }}}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, create, patch, delete]}
  {{- if $.Values.browserSecrets.enabled }}
  # RBAC cannot select by label, so the gateway itself checks cloche.dev/browser-secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
    {{- with $.Values.browserSecrets.names }}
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
{{- range $role := list "controller" "gateway" "egress" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}-{{ $role }}, namespace: {{ $sessions }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-{{ $role }}, namespace: {{ $system }}}
{{- end }}
---
# Not the default account, to which a cloud identity may be attached.
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $name }}-browser, namespace: {{ $sessions }}}
automountServiceAccountToken: false
{{- with $.Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
