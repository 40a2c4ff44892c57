{{/* The gateway's reverse SSH sidecar. It stops after the gateway has drained. */}}
{{- define "cloche.tunnel" -}}
{{- $tunnel := .Values.tunnel -}}
- name: tunnel
  restartPolicy: Always
  image: {{ include "cloche.image" (list . .Values.image) | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  args: [tunnel]
  env:
    {{- range $name, $value := dict
      "CLOCHE_BASTION" $tunnel.bastion
      "CLOCHE_BASTION_HOST_KEY" $tunnel.hostKey
      "CLOCHE_SSH_KEY_FILE" "/etc/cloche-tunnel/key"
      "CLOCHE_REMOTE_PORT" (int $tunnel.remotePort)
      "CLOCHE_UNSAFE_PUBLIC_BIND" $tunnel.unsafePublicBind
      "CLOCHE_TUNNEL_STATUS_FILE" "/run/tunnel/state"
      "CLOCHE_LOG" .Values.logLevel
    }}
    - {name: {{ $name }}, value: {{ $value | quote }}}
    {{- end }}
    - {name: TMPDIR, value: /run/tunnel}
  terminationMessagePolicy: FallbackToLogsOnError
  resources:
    {{- toYaml $tunnel.resources | nindent 4 }}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  volumeMounts:
    - {name: tunnel-key, mountPath: /etc/cloche-tunnel, readOnly: true}
    - {name: tunnel, mountPath: /run/tunnel}
{{- end -}}
