{{/* A component's autoscaler and disruption budget. Takes the same dict as cloche.workload. */}}
{{- define "cloche.scaling" -}}
{{- $own := get .root.Values .component }}
{{- $id := list .root .component }}
{{- $most := $own.replicas }}
{{- if ($own.autoscaling).enabled }}
{{- $most = $own.autoscaling.maxReplicas }}
{{- if lt (int $most) (int $own.autoscaling.minReplicas) }}
{{- fail (printf "%s.autoscaling.maxReplicas is below minReplicas" .component) }}
{{- end }}
{{- if not (($own.resources).requests).cpu }}
{{- fail (printf "%s.autoscaling needs %s.resources.requests.cpu, of which it takes a share" .component .component) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "cloche.name" .root }}-{{ .component }}}
  minReplicas: {{ $own.autoscaling.minReplicas }}
  maxReplicas: {{ $most }}
  metrics:
    - type: ContainerResource
      containerResource:
        name: cpu
        container: {{ .component }}
        target: {type: Utilization, averageUtilization: {{ $own.autoscaling.cpuPercent }}}
{{- end }}
{{- if and .root.Values.disruptionBudgets (gt (int $most) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "cloche.labels" $id | nindent 6 }}
{{- end }}
{{- end -}}
