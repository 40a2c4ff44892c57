{{- $id := list . "gateway" }}
{{- $service := printf "%s-gateway" (include "cloche.name" .) }}
{{- $inNamespace := printf "%s.%s" $service .Release.Namespace }}
{{- $hosts := list $service $inNamespace (printf "%s.svc" $inNamespace) (printf "%s.svc.cluster.local" $inNamespace) }}
{{- $url := .Values.gateway.publicUrl }}
{{- if .Values.ingress.enabled }}
{{- $hosts = append $hosts .Values.ingress.host }}
{{- $url = $url | default (printf "https://%s" .Values.ingress.host) }}
{{- end }}
{{- $env := dict
  "CLOCHE_LISTEN" "0.0.0.0:8000"
  "CLOCHE_ALLOWED_HOST" (concat $hosts .Values.gateway.allowedHosts | join ",")
  "CLOCHE_ALLOWED_ORIGIN" (join "," .Values.gateway.allowedOrigins)
  "CLOCHE_PUBLIC_URL" $url
  "CLOCHE_TOOL_PROFILE" .Values.gateway.toolProfile
  "CLOCHE_OPEN_TIMEOUT" .Values.timeouts.open
  "CLOCHE_TOKEN_FILE" "/etc/cloche/token"
  "CLOCHE_GATEWAY_SECRET_FILE" "/etc/cloche/gateway"
}}
{{- include "cloche.workload" (dict "root" . "component" "gateway" "env" $env
  "ports" (dict "http" 8000) "keys" (list "gateway" "token")) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "cloche.labels" $id | nindent 4 }}
  ports:
    - {name: http, port: 8000}
