{{- if and (not .Values.existingSecret) (include "cloche.seesCluster" .) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "cloche.secret" .)).data | default dict -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "cloche.metadata" (list . "keys") | nindent 2 }}
  {{- if or .Values.store.persistent .Values.store.postgres.urlSecret.name .Values.store.s3.url }}
  annotations:
    # The store outlives an uninstall, and cannot be read without its key.
    helm.sh/resource-policy: keep
  {{- end }}
data:
  {{- range list "token" "operator-token" "admin-token" "controller" "gateway" "egress" "verdicts" "encryption" }}
  {{- $_ := set $kept . (get $kept . | default (randAlphaNum 48 | b64enc)) }}
  {{ . }}: {{ get $kept . | quote }}
  {{- end }}
  {{- $lines := list }}
  {{- range $role, $key := dict "agent" "token" "operator" "operator-token" "admin" "admin-token" }}
  {{- $token := get $kept $key | b64dec | trim | splitList "\n" | first | trim }}
  {{- $lines = append $lines (printf "%s name=%s role=%s\n" $token $role $role) }}
  {{- end }}
  tokens: {{ join "" $lines | b64enc | quote }}
{{- end }}
