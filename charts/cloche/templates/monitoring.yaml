{{- $monitoring := .Values.monitoring }}
{{- $id := list . "monitor" }}
{{- if $monitoring.serviceMonitor.enabled }}
{{- if not .Values.metrics }}{{ fail "monitoring.serviceMonitor needs metrics=true" }}{{ end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cloche.metadata" (list . "controller") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "cloche.labels" (list . "controller") | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
---
# Apart from the gateway's own Service, so that exposing that one never exposes this port.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "cloche.name" . }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "cloche.labels" (list . "gateway") | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "cloche.labels" (list . "gateway") | nindent 4 }}
  ports:
    - {name: metrics, port: 8080}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  endpoints:
    - port: metrics
      interval: {{ $monitoring.serviceMonitor.interval }}
      # Where a metric has a namespace, it is a tenant's.
      honorLabels: true
      # The alerts and the dashboard go by these two labels.
      relabelings:
        - sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: cloche-$1
        - targetLabel: installation
          replacement: {{ printf "%s/%s" .Release.Namespace .Release.Name | quote }}
{{- end }}
{{- if $monitoring.alerts }}
{{- if not $monitoring.serviceMonitor.enabled }}
{{- fail "monitoring.alerts needs monitoring.serviceMonitor.enabled, whose labels its rules use" }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | replace "installation=~\".*\"" (printf "installation=\"%s/%s\"" .Release.Namespace .Release.Name) | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cloche.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  cloche.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
