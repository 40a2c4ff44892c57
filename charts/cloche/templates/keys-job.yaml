{{- /*
A render that cannot see the cluster would make new keys each time, and applying it would leave the
store unreadable. So it holds none: this Job creates the Secret once, and has no right to change it.
*/ -}}
{{- if not (or .Values.existingSecret (include "cloche.seesCluster" .)) }}
{{- $id := list . "keys" }}
{{- $name := printf "%s-keys" (include "cloche.name" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
{{- $pod := include "cloche.keysPod" . }}
{{- $metadata := include "cloche.podMetadata" (list . "keys" .Values.controller) }}
apiVersion: batch/v1
kind: Job
metadata:
  # A Job's pod cannot be edited, so another pod needs another name.
  name: {{ $name }}-{{ print $metadata $pod | sha256sum | trunc 5 }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cloche.labels" $id | nindent 4 }}
spec:
  template:
    metadata:
      {{- $metadata | nindent 6 }}
    spec:
      {{- $pod | nindent 6 }}
{{- end }}

{{- define "cloche.keysPod" -}}
serviceAccountName: {{ include "cloche.name" . }}-keys
restartPolicy: OnFailure
enableServiceLinks: false
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- with get $.Values $field }}
{{ $field }}:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- range $field := list "priorityClassName" "affinity" }}
{{- with get $.Values.controller $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
securityContext:
  {{- include "cloche.podSecurity" . | nindent 2 }}
containers:
  - name: keys
    image: {{ include "cloche.image" (list . .Values.image) | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args: [keys, create, {{ include "cloche.secret" . | quote }}]
    resources:
      {{- toYaml .Values.controller.resources | nindent 6 }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
{{- end }}
