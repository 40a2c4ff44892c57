{{- $store := .Values.store }}
{{- if or (gt (int .Values.gateway.replicas) 1) .Values.gateway.autoscaling.enabled }}
{{- if not $store.postgres.urlSecret.name }}
{{- fail "several gateways, or autoscaling, cannot share one SQLite file. Set store.postgres.urlSecret and store.s3.url" }}
{{- else if not $store.s3.url }}
{{- fail "several gateways, or autoscaling, cannot share one folder of artifacts. Set store.s3.url" }}
{{- end }}
{{- end }}
{{- $id := list . "gateway" }}
{{- $service := printf "%s-gateway" (include "cloche.name" .) }}
{{- $inNamespace := printf "%s.%s" $service .Release.Namespace }}
{{- $hosts := list $service $inNamespace (printf "%s.svc" $inNamespace) (printf "%s.svc.cluster.local" $inNamespace) }}
{{- range list .Values.ingress .Values.httpRoute }}
{{- if .enabled }}{{ $hosts = append $hosts .host }}{{ end }}
{{- end }}
{{- $auth := .Values.auth }}
{{- $models := .Values.models }}
{{- $keys := list "gateway" "verdicts" "encryption" }}
{{- $data := dict "name" "store" "emptyDir" (dict "sizeLimit" $store.size) }}
{{- if and $store.persistent (not (include "cloche.storeIsShared" .)) }}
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
{{- else if not (or $auth.serviceAccounts.enabled $auth.oidc.issuer $auth.cloudflareAccess.issuer) }}
{{- fail "the gateway needs authentication. Set auth.tokens.enabled, auth.serviceAccounts.enabled, auth.oidc.issuer or auth.cloudflareAccess.issuer" }}
{{- end }}
{{- $ca := $store.postgres.caSecret }}
{{- if $ca.name }}
{{- $secret := dict "secretName" $ca.name "items" (list (dict "key" $ca.key "path" "ca.crt")) }}
{{- $volumes = append $volumes (dict "name" "postgres-ca" "secret" $secret) }}
{{- $mounts = append $mounts (dict "name" "postgres-ca" "mountPath" "/etc/cloche-postgres" "readOnly" true) }}
{{- end }}
{{- $authorities := $auth.oidc.authorities }}
{{- with $authorities.name }}
{{- $items := list (dict "key" $authorities.key "path" "ca.crt") }}
{{- $volumes = append $volumes (dict "name" "oidc-ca" "configMap" (dict "name" . "items" $items)) }}
{{- $mounts = append $mounts (dict "name" "oidc-ca" "mountPath" "/etc/cloche-oidc" "readOnly" true) }}
{{- end }}
{{- $resources := deepCopy (.Values.gateway.resources | default dict) }}
{{- if not (or (dig "requests" "ephemeral-storage" "" $resources) (dig "limits" "ephemeral-storage" "" $resources)) }}
{{- /* Some platforms limit a pod's disk to what it requests, or to 1Gi. */}}
{{- $disk := ternary "1Gi" $store.size (or $store.persistent (not (empty (include "cloche.storeIsShared" .)))) }}
{{- $resources = merge $resources (dict "requests" (dict "ephemeral-storage" $disk)) }}
{{- end }}
{{- with .Values.gateway.sitesConfigMap }}
{{- $volumes = append $volumes (dict "name" "sites" "configMap" (dict "name" .)) }}
{{- $mounts = append $mounts (dict "name" "sites" "mountPath" "/etc/cloche-sites" "readOnly" true) }}
{{- end }}
{{- $sidecar := "" }}
{{- if .Values.tunnel.enabled }}
{{- $sidecar = include "cloche.tunnel" . }}
{{- $key := .Values.tunnel.keySecret }}
{{- $secret := dict "secretName" $key.name "defaultMode" 288 "items" (list (dict "key" $key.key "path" "key")) }}
{{- $volumes = concat $volumes (list (dict "name" "tunnel-key" "secret" $secret) (dict "name" "tunnel" "emptyDir" (dict "medium" "Memory" "sizeLimit" "1Mi"))) }}
{{- $mounts = append $mounts (dict "name" "tunnel" "mountPath" "/run/tunnel" "readOnly" true) }}
{{- end }}
{{- $secretEnv := dict
  "CLOCHE_DATABASE_URL" $store.postgres.urlSecret
  "AWS_ACCESS_KEY_ID" (dict "name" $store.s3.credentialsSecret "key" "AWS_ACCESS_KEY_ID")
  "AWS_SECRET_ACCESS_KEY" (dict "name" $store.s3.credentialsSecret "key" "AWS_SECRET_ACCESS_KEY")
  "OPENAI_API_KEY" $models.openai.apiKey
  "ANTHROPIC_API_KEY" $models.claude.apiKey
  "GEMINI_API_KEY" $models.gemini.apiKey
  "CLOCHE_OIDC_CLIENT_SECRET" $auth.oidc.clientSecret
  "CLOCHE_APPROVAL_WEBHOOK_SECRET" .Values.webhook.secret
}}
{{- $env := dict
  "CLOCHE_PRODUCTION" "true"
  "CLOCHE_LISTEN" "0.0.0.0:8000"
  "CLOCHE_METRICS_LISTEN" (and .Values.metrics "0.0.0.0:8080")
  "CLOCHE_ALLOWED_HOST" (concat $hosts .Values.gateway.allowedHosts | join ",")
  "CLOCHE_ALLOWED_ORIGIN" (join "," .Values.gateway.allowedOrigins)
  "CLOCHE_PUBLIC_URL" (include "cloche.publicUrl" .)
  "CLOCHE_TUNNEL_STATUS_FILE" (and $sidecar "/run/tunnel/state")
  "CLOCHE_TOOL_PROFILE" .Values.gateway.toolProfile
  "CLOCHE_SCHEDULE_RENEWAL" .Values.gateway.scheduleRenewal
  "CLOCHE_OPEN_TIMEOUT" .Values.timeouts.open
  "CLOCHE_QUEUE_TIMEOUT" .Values.timeouts.queue
  "CLOCHE_QUEUE_LENGTH" (int .Values.queueLength | toString)
  "CLOCHE_TOKEN_FILE" $tokens
  "CLOCHE_KUBERNETES_AUDIENCE" (ternary $auth.serviceAccounts.audience "" $auth.serviceAccounts.enabled)
  "CLOCHE_OIDC_ISSUER" $auth.oidc.issuer
  "CLOCHE_OIDC_AUDIENCE" (join "," $auth.oidc.audiences)
  "CLOCHE_OIDC_ROLE" (join ";" $auth.oidc.roles)
  "CLOCHE_OIDC_CLIENT_ID" $auth.oidc.clientId
  "CLOCHE_OIDC_CA_FILE" (and $auth.oidc.issuer $authorities.name "/etc/cloche-oidc/ca.crt")
  "CLOCHE_OIDC_SCOPE" (join "," $auth.oidc.scopes)
  "CLOCHE_CLOUDFLARE_ACCESS_ISSUER" $auth.cloudflareAccess.issuer
  "CLOCHE_CLOUDFLARE_ACCESS_AUDIENCE" (join "," $auth.cloudflareAccess.audiences)
  "CLOCHE_CLOUDFLARE_ACCESS_ROLE" (join ";" $auth.cloudflareAccess.roles)
  "CLOCHE_RATE_LIMIT" (int $auth.rateLimit | toString)
  "CLOCHE_REQUIRE_OPERATOR_ID" (toString $auth.requireOperatorId)
  "CLOCHE_APPROVAL_WEBHOOK_URL" .Values.webhook.url
  "CLOCHE_APPROVAL_WEBHOOK_FORMAT" (and .Values.webhook.url .Values.webhook.format)
  "CLOCHE_DATA_DIR" "/var/lib/cloche"
  "PGSSLROOTCERT" (and $ca.name "/etc/cloche-postgres/ca.crt")
  "CLOCHE_ARTIFACTS_URL" $store.s3.url
  "AWS_REGION" $store.s3.region
  "AWS_ENDPOINT_URL" $store.s3.endpoint
  "AWS_ALLOW_HTTP" (hasPrefix "http://" $store.s3.endpoint)
  "CLOCHE_ENCRYPTION_KEY_FILE" "/etc/cloche/encryption"
  "CLOCHE_AUDIT_RETENTION" $store.retention.audit
  "CLOCHE_ARTIFACT_RETENTION" $store.retention.artifacts
  "CLOCHE_UPLOAD_RETENTION" $store.retention.uploads
  "CLOCHE_PICTURE_RETENTION" $store.retention.pictures
  "CLOCHE_AUTH_MAX_AGE" $store.authMaxAge
  "CLOCHE_ARTIFACT_MIB" (int $store.artifactMiB | toString)
  "CLOCHE_CLEANUP_INTERVAL" $store.cleanupInterval
  "CLOCHE_OPENAI_MODEL" $models.openai.model
  "CLOCHE_CLAUDE_MODEL" $models.claude.model
  "CLOCHE_GEMINI_MODEL" $models.gemini.model
  "OPENAI_BASE_URL" $models.openai.baseUrl
  "ANTHROPIC_BASE_URL" $models.claude.baseUrl
  "GEMINI_BASE_URL" $models.gemini.baseUrl
  "CLOCHE_VISION_PROVIDER" $models.visionProvider
  "CLOCHE_SITES_DIR" (and .Values.gateway.sitesConfigMap "/etc/cloche-sites")
  "CLOCHE_VERDICTS_LISTEN" "0.0.0.0:8001"
  "CLOCHE_VERDICTS_SECRET_FILE" "/etc/cloche/verdicts"
  "CLOCHE_GATEWAY_SECRET_FILE" "/etc/cloche/gateway"
}}
{{- include "cloche.workload" (dict "root" . "component" "gateway" "env" $env
  "ports" (dict "http" 8000 "verdicts" 8001 "metrics" 8080) "keys" $keys
  "secretEnv" $secretEnv "mounts" $mounts "volumes" $volumes "resources" $resources "sidecar" $sidecar) }}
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
    - ports: [{port: 8000}, {port: 8080}]
      {{- with .Values.gateway.allowFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports: [{port: 8001}]
      from:
        - podSelector:
            matchLabels:
              {{- include "cloche.labels" (list . "egress") | nindent 14 }}
