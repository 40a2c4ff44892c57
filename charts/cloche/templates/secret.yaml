{{- if not .Values.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "cloche.secret" .)).data | default dict -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "cloche.metadata" (list . "keys") | nindent 2 }}
data:
  {{- range list "token" "controller" "gateway" "egress" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
