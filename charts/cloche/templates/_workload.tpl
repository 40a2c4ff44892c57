{{/*
A component's ServiceAccount and Deployment. Takes a dict of root, component, env, ports (whose
"http" serves health and metrics) and keys (the only keys of the Secret that it may read). It may
also hold secretEnv (a name to a {name, key} of a Secret), mounts and volumes.
*/}}
{{- define "cloche.workload" -}}
{{- $values := .root.Values }}
{{- $own := get $values .component }}
{{- $id := list .root .component }}
{{- $env := dict
  "CLOCHE_SESSION_NAMESPACE" (include "cloche.sessionNamespace" .root)
  "CLOCHE_METRICS" (toString $values.metrics)
  "CLOCHE_LOG" $values.logLevel
  | merge .env -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  {{- if eq .component "gateway" }}
  # Two gateways must never share the SQLite store. Unlike a rolling update, this stops the old one.
  strategy: {type: Recreate}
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
        prometheus.io/port: {{ .ports.http | quote }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "cloche.name" .root }}-{{ .component }}
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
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
            {{- range $name, $from := .secretEnv }}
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
            preStop: {sleep: {seconds: 5}}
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
{{- end -}}
