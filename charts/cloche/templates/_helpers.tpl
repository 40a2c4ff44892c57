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

{{/* The user is the image's. OpenShift assigns its own, and refuses a group that it has not. */}}
{{- define "cloche.podSecurity" -}}
runAsNonRoot: true
{{- $isOpenShift := .Capabilities.APIVersions.Has "security.openshift.io/v1" }}
{{- if not (or .Values.openShift $isOpenShift) }}
fsGroup: 65532
fsGroupChangePolicy: OnRootMismatch
{{- end }}
seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{/*
Takes (list $ COMPONENT VALUES). A mesh's sidecar would keep the Job from ending, and would answer
browsers in the proxy's place. The proxy is then outside the mesh, and must still reach the gateway.
*/}}
{{- define "cloche.podMetadata" -}}
{{- $component := index . 1 }}{{ $own := last . }}
{{- $labels := include "cloche.labels" (list (first .) $component) | fromYaml }}
{{- $annotations := dict }}
{{- if has $component (list "egress" "keys") }}
{{- $labels = merge $labels (dict "sidecar.istio.io/inject" "false" "istio.io/dataplane-mode" "none") }}
{{- $annotations = dict "linkerd.io/inject" "disabled" }}
{{- else if eq $component "gateway" }}
{{- $annotations = dict "traffic.sidecar.istio.io/excludeInboundPorts" "8001" "config.linkerd.io/skip-inbound-ports" "8001" }}
{{- end }}
{{- if and (first .).Values.metrics (ne $component "keys") }}
{{- $annotations = merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" "8080") }}
{{- end -}}
labels:
  {{- merge $labels ($own.podLabels | default dict) | toYaml | nindent 2 }}
{{- with merge dict ($own.podAnnotations | default dict) $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* What the ClusterRoles' names start with. It takes in the namespace where another installation has the plain ones. */}}
{{- define "cloche.rolePrefix" -}}
{{- $name := include "cloche.name" . }}
{{- $own := printf "%s-%s" $name .Release.Namespace }}
{{- $plain := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (printf "%s-agent" $name) }}
{{- $holder := dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $plain }}
{{- $isTaken := or (and $plain (ne $holder .Release.Namespace)) (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (printf "%s-agent" $own)) }}
{{- if $isTaken }}{{ $own }}{{ else }}{{ $name }}{{ end -}}
{{- end -}}
