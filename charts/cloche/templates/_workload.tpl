{{/*
A component's ServiceAccount, Deployment and scaling. Takes a dict of root, component, env, ports (whose
"http" serves health, and metrics unless there is a "metrics") and keys (the only keys of the Secret
that it may read). It may also hold secretEnv (a name to a {name, key} of a Secret), mounts, volumes
and a sidecar.
*/}}
{{- define "cloche.workload" -}}
{{- $values := .root.Values }}
{{- $own := get $values .component }}
{{- $id := list .root .component }}
{{- $drain := int $own.drainSeconds }}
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
  {{- if and (eq .component "gateway") (not (include "cloche.storeIsShared" .root)) }}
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
      labels:
        {{- include "cloche.labels" $id | nindent 8 }}
      {{- if $values.metrics }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: {{ .ports.metrics | default .ports.http | quote }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "cloche.name" .root }}-{{ .component }}
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $values.shutdownDelaySeconds $drain 15 }}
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
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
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
            {{- range $name, $value := $env }}
            {{- if $value }}
            - {name: {{ $name }}, value: {{ $value | quote }}}
            {{- end }}
            {{- end }}
            {{- range $name, $from := $secretEnv }}
            {{- if $from.name }}
            - {name: {{ $name }}, valueFrom: {secretKeyRef: {{ toJson $from }}}}
            {{- end }}
            {{- end }}
          ports:
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if ne .component "controller" }}
          lifecycle:
            # Keeps serving until the Service has stopped sending to this pod.
            preStop: {sleep: {seconds: {{ int $values.shutdownDelaySeconds }}}}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/cloche, readOnly: true}
            {{- range .mounts }}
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
        {{- range .volumes }}
        - {{ toJson . }}
        {{- end }}
{{- include "cloche.scaling" . }}
{{- end -}}
