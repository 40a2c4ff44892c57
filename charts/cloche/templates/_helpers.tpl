{{- define "cloche.name" -}}
{{- $name := contains "cloche" .Release.Name | ternary .Release.Name (printf "%s-cloche" .Release.Name) -}}
{{- $name | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "cloche.sessionNamespace" -}}
{{- .Values.sessionNamespace | default .Release.Namespace -}}
{{- end -}}

{{/* Separated by commas. Session ids depend on which comes first. */}}
{{- define "cloche.sessionNamespaces" -}}
{{- prepend .Values.tenantNamespaces (include "cloche.sessionNamespace" .) | uniq | join "," -}}
{{- end -}}

{{/* "true" if the gateway keeps nothing on its own disk, and otherwise empty. */}}
{{- define "cloche.storeIsShared" -}}
{{- if and .Values.store.postgres.urlSecret.name .Values.store.s3.url }}true{{ end -}}
{{- end -}}

{{/* The name that the Ingress or the route serves, if there is one. */}}
{{- define "cloche.publicHost" -}}
{{- if .Values.ingress.enabled }}{{ .Values.ingress.host }}
{{- else if .Values.httpRoute.enabled }}{{ .Values.httpRoute.host }}{{ end -}}
{{- end -}}

{{- define "cloche.publicUrl" -}}
{{- $host := include "cloche.publicHost" . -}}
{{- .Values.gateway.publicUrl | default (and $host (printf "https://%s" $host)) | trimSuffix "/" -}}
{{- end -}}

{{- define "cloche.secret" -}}
{{- .Values.existingSecret | default (printf "%s-keys" (include "cloche.name" .)) -}}
{{- end -}}

{{/* Empty under `helm template`, as Argo CD renders: no earlier key can be looked up then. */}}
{{- define "cloche.seesCluster" -}}
{{- if lookup "v1" "Secret" .Release.Namespace "" }}true{{ end -}}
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
