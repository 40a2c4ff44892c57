{{- $id := list . "egress" }}
{{- $volumes := list }}
{{- $mounts := list }}
{{- with .Values.egress.blocklistVolume }}
{{- $volumes = list (merge (dict "name" "blocklists") .) }}
{{- $mounts = list (dict "name" "blocklists" "mountPath" "/var/lib/blocklists" "readOnly" true) }}
{{- end }}
{{- $authorities := .Values.egress.authorities }}
{{- with $authorities.name }}
{{- $items := list (dict "key" $authorities.key "path" "ca.crt") }}
{{- $volumes = append $volumes (dict "name" "authorities" "configMap" (dict "name" . "items" $items)) }}
{{- $mounts = append $mounts (dict "name" "authorities" "mountPath" "/etc/cloche-authorities" "readOnly" true) }}
{{- end }}
{{- if and .Values.egress.httpsProxy .Values.egress.httpsProxySecret.name }}
{{- fail "set only one of egress.httpsProxy and egress.httpsProxySecret" }}
{{- end }}
{{- $env := dict
  "CLOCHE_BLOCKLIST_DIR" (empty .Values.egress.blocklistVolume | ternary "" "/var/lib/blocklists")
  "CLOCHE_CA_FILE" (and $authorities.name "/etc/cloche-authorities/ca.crt")
  "HTTPS_PROXY" .Values.egress.httpsProxy
  "NO_PROXY" (join "," .Values.egress.noProxy)
  "CLOCHE_VERDICTS_URL" (printf "http://%s-verdicts.%s.svc:8001" (include "cloche.name" .) .Release.Namespace)
  "CLOCHE_VERDICTS_SECRET_FILE" "/etc/cloche/verdicts"
  "CLOCHE_LISTEN" "0.0.0.0:3128"
  "CLOCHE_CANARY_LISTEN" "0.0.0.0:3129"
  "CLOCHE_HEALTH_LISTEN" "0.0.0.0:8080"
  "CLOCHE_STALE_TIMEOUT" .Values.timeouts.stale
  "CLOCHE_EGRESS_SECRET_FILE" "/etc/cloche/egress"
}}
{{- include "cloche.workload" (dict "root" . "component" "egress" "env" $env
  "ports" (dict "proxy" 3128 "canary" 3129 "http" 8080) "keys" (list "egress" "verdicts")
  "secretEnv" (dict "HTTPS_PROXY" .Values.egress.httpsProxySecret) "mounts" $mounts "volumes" $volumes) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "cloche.labels" $id | nindent 4 }}
  ports:
    - {name: proxy, port: 3128}
    - {name: canary, port: 3129}
    {{- if .Values.monitoring.serviceMonitor.enabled }}
    - {name: metrics, port: 8080}
    {{- end }}
---
# Open to all, so that no default-deny of the namespace can close the canary and fake the proof.
# The proxy serves only those who hold a session's token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "cloche.labels" $id | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 3128}, {port: 3129}, {port: 8080}]
