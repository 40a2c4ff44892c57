{{/*
A component's ServiceAccount, Deployment and scaling. Takes a dict of root, component, env, ports (whose
"http" serves health) and keys (the only keys of the Secret
that it may read). It may also hold secretEnv (a name to a {name, key} of a Secret), mounts, volumes,
resources and a sidecar.
*/}}
{{- define "cloche.workload" -}}
{{- $values := .root.Values }}
{{- $own := get $values .component }}
{{- $id := list .root .component }}
{{- $drain := int $own.drainSeconds }}
{{- $delay := ternary 0 (int $values.shutdownDelaySeconds) (eq .component "controller") }}
{{- $isAlone := and (eq .component "gateway") (not (include "cloche.storeIsShared" .root)) }}
{{- if $isAlone }}
{{- /* No other gateway serves until this one has gone. */}}
{{- $drain = min $drain 10 }}{{ $delay = 0 }}
{{- end }}
{{- $env := dict
  "CLOCHE_SESSION_NAMESPACE" (include "cloche.sessionNamespaces" .root)
  "CLOCHE_POLICY_CAPS" (and $values.policyCaps (toJson $values.policyCaps))
  "CLOCHE_DRAIN_TIMEOUT" (and $drain (printf "%ds" $drain))
  "CLOCHE_METRICS" (toString $values.metrics)
  "CLOCHE_LOG" $values.logLevel
  | merge .env }}
{{- $secretEnv := .secretEnv | default dict }}
{{- if and $values.tracing.endpoint (ne .component "egress") }}
{{- $_ := set $env "OTEL_EXPORTER_OTLP_ENDPOINT" $values.tracing.endpoint }}
{{- $_ := set $env "OTEL_SERVICE_NAME" (printf "cloche-%s" .component) }}
{{- $_ := set $env "OTEL_TRACES_SAMPLER" "parentbased_traceidratio" }}
{{- $_ := set $env "OTEL_TRACES_SAMPLER_ARG" (toString $values.tracing.sampleRatio) }}
{{- $_ := set $secretEnv "OTEL_EXPORTER_OTLP_HEADERS" $values.tracing.headersSecret }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
  {{- with $own.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  {{- if not ($own.autoscaling).enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  {{- if $isAlone }}
  # Two gateways must never share the store's volume. Unlike a rolling update, this stops the old one.
  strategy: {type: Recreate}
  {{- else }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  {{- end }}
  selector:
    matchLabels:
      {{- include "cloche.labels" $id | nindent 6 }}
  template:
    metadata:
      {{- include "cloche.podMetadata" (list .root .component $own) | nindent 6 }}
    spec:
      serviceAccountName: {{ include "cloche.name" .root }}-{{ .component }}
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $delay $drain 15 }}
      {{- with $values.spreading.topologyKeys }}
      topologySpreadConstraints:
        {{- range . }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: {{ $values.spreading.whenUnsatisfiable }}
          nodeTaintsPolicy: Honor
          # Counts only this version's pods, or a rollout would spread the new among the old.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "cloche.labels" $id | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with get $values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- range $field := list "priorityClassName" "affinity" }}
      {{- with get $own $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      securityContext:
        {{- include "cloche.podSecurity" .root | nindent 8 }}
      {{- with .sidecar }}
      initContainers:
        {{- . | nindent 8 }}
      {{- end }}
      containers:
        - name: {{ .component }}
          image: {{ include "cloche.image" (list .root $values.image) | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args: [{{ .component }}]
          env:
            {{- $extra := dict }}
            {{- range $own.extraEnv }}
            {{- $_ := set $extra .name true }}
            - {{ toJson . }}
            {{- end }}
            {{- range $name, $value := $env }}
            {{- if and $value (not (hasKey $extra $name)) }}
            - {name: {{ $name }}, value: {{ $value | quote }}}
            {{- end }}
            {{- end }}
            {{- range $name, $from := $secretEnv }}
            {{- if and $from.name (not (hasKey $extra $name)) }}
            - {name: {{ $name }}, valueFrom: {secretKeyRef: {{ toJson $from }}}}
            {{- end }}
            {{- end }}
          ports:
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if $delay }}
          lifecycle:
            # Keeps serving until the Service has stopped sending to this pod.
            preStop: {sleep: {seconds: {{ $delay }}}}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml (.resources | default $own.resources) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/cloche, readOnly: true}
            {{- range concat (.mounts | default list) ($own.extraVolumeMounts | default list) }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: keys
          secret:
            secretName: {{ include "cloche.secret" .root | quote }}
            defaultMode: 288 # 0440
            items:
              {{- range .keys }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        {{- range concat (.volumes | default list) ($own.extraVolumes | default list) }}
        - {{ toJson . }}
        {{- end }}
{{- include "cloche.scaling" . }}
{{- end -}}
