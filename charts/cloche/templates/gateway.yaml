{{- if gt (int .Values.gateway.replicas) 1 }}
{{- fail "gateway.replicas cannot be more than 1: approvals and the audit trail are in one SQLite file" }}
{{- end }}
{{- $id := list . "gateway" }}
{{- $service := printf "%s-gateway" (include "cloche.name" .) }}
{{- $inNamespace := printf "%s.%s" $service .Release.Namespace }}
{{- $hosts := list $service $inNamespace (printf "%s.svc" $inNamespace) (printf "%s.svc.cluster.local" $inNamespace) }}
{{- $url := .Values.gateway.publicUrl }}
{{- if .Values.ingress.enabled }}
{{- $hosts = append $hosts .Values.ingress.host }}
{{- $url = $url | default (printf "https://%s" .Values.ingress.host) }}
{{- end }}
{{- $auth := .Values.auth }}
{{- $store := .Values.store }}
{{- $keys := list "gateway" "verdicts" "encryption" }}
{{- $data := dict "name" "store" "emptyDir" (dict "sizeLimit" $store.size) }}
{{- if $store.persistent }}
{{- $claim := $store.existingClaim | default (printf "%s-store" (include "cloche.name" .)) }}
{{- $data = dict "name" "store" "persistentVolumeClaim" (dict "claimName" $claim) }}
{{- end }}
{{- $volumes := list $data (dict "name" "tmp" "emptyDir" dict) }}
{{- $mounts := list (dict "name" "store" "mountPath" "/var/lib/cloche") (dict "name" "tmp" "mountPath" "/tmp") }}
{{- $tokens := "" }}
{{- if and $auth.tokens.enabled $auth.tokens.existingSecret }}
{{- $tokens = "/etc/cloche-tokens/tokens" }}
{{- $secret := dict "secretName" $auth.tokens.existingSecret "defaultMode" 288 "items" (list (dict "key" "tokens" "path" "tokens")) }}
{{- $volumes = append $volumes (dict "name" "tokens" "secret" $secret) }}
{{- $mounts = append $mounts (dict "name" "tokens" "mountPath" "/etc/cloche-tokens" "readOnly" true) }}
{{- else if $auth.tokens.enabled }}
{{- $tokens = "/etc/cloche/tokens" }}
{{- $keys = append $keys "tokens" }}
{{- else if not (or $auth.serviceAccounts.enabled $auth.oidc.issuer) }}
{{- fail "the gateway needs authentication. Set auth.tokens.enabled, auth.serviceAccounts.enabled or auth.oidc.issuer" }}
{{- end }}
{{- $secretEnv := dict
  "CLOCHE_OIDC_CLIENT_SECRET" $auth.oidc.clientSecret
  "CLOCHE_APPROVAL_WEBHOOK_SECRET" .Values.webhook.secret
}}
{{- $env := dict
  "CLOCHE_PRODUCTION" "true"
  "CLOCHE_LISTEN" "0.0.0.0:8000"
  "CLOCHE_ALLOWED_HOST" (concat $hosts .Values.gateway.allowedHosts | join ",")
  "CLOCHE_ALLOWED_ORIGIN" (join "," .Values.gateway.allowedOrigins)
  "CLOCHE_PUBLIC_URL" $url
  "CLOCHE_TOOL_PROFILE" .Values.gateway.toolProfile
  "CLOCHE_OPEN_TIMEOUT" .Values.timeouts.open
  "CLOCHE_TOKEN_FILE" $tokens
  "CLOCHE_KUBERNETES_AUDIENCE" (ternary $auth.serviceAccounts.audience "" $auth.serviceAccounts.enabled)
  "CLOCHE_OIDC_ISSUER" $auth.oidc.issuer
  "CLOCHE_OIDC_AUDIENCE" (join "," $auth.oidc.audiences)
  "CLOCHE_OIDC_ROLE" (join ";" $auth.oidc.roles)
  "CLOCHE_OIDC_CLIENT_ID" $auth.oidc.clientId
  "CLOCHE_OIDC_SCOPE" (join "," $auth.oidc.scopes)
  "CLOCHE_RATE_LIMIT" (int $auth.rateLimit | toString)
  "CLOCHE_REQUIRE_OPERATOR_ID" (toString $auth.requireOperatorId)
  "CLOCHE_APPROVAL_WEBHOOK_URL" .Values.webhook.url
  "CLOCHE_DATA_DIR" "/var/lib/cloche"
  "CLOCHE_ENCRYPTION_KEY_FILE" "/etc/cloche/encryption"
  "CLOCHE_AUDIT_RETENTION" $store.retention.audit
  "CLOCHE_ARTIFACT_RETENTION" $store.retention.artifacts
  "CLOCHE_UPLOAD_RETENTION" $store.retention.uploads
  "CLOCHE_PICTURE_RETENTION" $store.retention.pictures
  "CLOCHE_AUTH_MAX_AGE" $store.authMaxAge
  "CLOCHE_ARTIFACT_MIB" (int $store.artifactMiB | toString)
  "CLOCHE_CLEANUP_INTERVAL" $store.cleanupInterval
  "CLOCHE_VERDICTS_LISTEN" "0.0.0.0:8001"
  "CLOCHE_VERDICTS_SECRET_FILE" "/etc/cloche/verdicts"
  "CLOCHE_GATEWAY_SECRET_FILE" "/etc/cloche/gateway"
}}
{{- include "cloche.workload" (dict "root" . "component" "gateway" "env" $env
  "ports" (dict "http" 8000 "verdicts" 8001) "keys" $keys
  "secretEnv" $secretEnv "mounts" $mounts "volumes" $volumes) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cloche.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "cloche.labels" $id | nindent 4 }}
  ports:
    - {name: http, port: 8000}
---
# Apart from the gateway's own Service, so that exposing that one never exposes this port.
apiVersion: v1
kind: Service
metadata:
  {{- include "cloche.metadata" (list . "verdicts") | nindent 2 }}
spec:
  selector:
    {{- include "cloche.labels" $id | nindent 4 }}
  ports:
    - {name: verdicts, port: 8001}
---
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
    - ports: [{port: 8000}]
      {{- with .Values.gateway.allowFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports: [{port: 8001}]
      from:
        - podSelector:
            matchLabels:
              {{- include "cloche.labels" (list . "egress") | nindent 14 }}
