{{- define "cloche.name" -}}
{{- $name := contains "cloche" .Release.Name | ternary .Release.Name (printf "%s-cloche" .Release.Name) -}}
{{- $name | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "cloche.sessionNamespace" -}}
{{- .Values.sessionNamespace | default .Release.Namespace -}}
{{- end -}}

{{- define "cloche.secret" -}}
{{- .Values.existingSecret | default (printf "%s-keys" (include "cloche.name" .)) -}}
{{- end -}}

{{/* Takes (list $ IMAGE). */}}
{{- define "cloche.image" -}}
{{- $root := first . }}{{ $image := last . -}}
{{- with $root.Values.imageRegistry }}{{ trimSuffix "/" . }}/{{ end -}}
{{- $image.repository }}:{{ $image.tag | default $root.Chart.AppVersion -}}
{{- end -}}

{{/* Takes (list $ COMPONENT). Browsers' NetworkPolicies select their peers by these labels. */}}
{{- define "cloche.labels" -}}
app.kubernetes.io/name: cloche
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "cloche.metadata" -}}
name: {{ include "cloche.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "cloche.labels" . | nindent 2 }}
{{- end -}}
