{{- if .Values.httpRoute.enabled -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "cloche.metadata" (list . "gateway") | nindent 2 }}
spec:
  parentRefs:
    {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ quote .Values.httpRoute.host }}]
  rules:
    - backendRefs: [{name: {{ include "cloche.name" . }}-gateway, port: 8000}]
      {{- with .Values.httpRoute.timeout }}
      timeouts: {request: {{ quote . }}}
      {{- end }}
{{- end }}
