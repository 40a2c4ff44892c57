{{- $name := include "cloche.name" . }}
{{- $pod := dict }}
{{- range $name, $value := omit .Values.browser "image" "headedImage" }}
{{- if $value }}{{ $_ := set $pod $name $value }}{{ end }}
{{- end }}
{{- $env := dict
  "CLOCHE_BROWSER_POD" (and $pod (toJson $pod))
  "CLOCHE_HEALTH_LISTEN" "0.0.0.0:8080"
  "CLOCHE_INSTANCE" .Release.Name
  "CLOCHE_EGRESS_SERVICE" (printf "%s-egress" $name)
  "CLOCHE_LEASE" (printf "%s-controller" $name)
  "CLOCHE_LEASE_DURATION" .Values.timeouts.lease
  "CLOCHE_BROWSER_IMAGE" (include "cloche.image" (list . .Values.browser.image))
  "CLOCHE_HEADED_IMAGE" (include "cloche.image" (list . .Values.browser.headedImage))
  "CLOCHE_BROWSER_PULL_POLICY" .Values.browser.image.pullPolicy
  "CLOCHE_BROWSER_SERVICE_ACCOUNT" (printf "%s-browser" $name)
  "CLOCHE_ISOLATION_PROOF" (toString .Values.isolationProof)
  "CLOCHE_START_TIMEOUT" .Values.timeouts.start
  "CLOCHE_QUEUE_TIMEOUT" .Values.timeouts.queue
  "CLOCHE_QUEUE_LENGTH" (int .Values.queueLength | toString)
  "CLOCHE_LINK_TIMEOUT" .Values.timeouts.link
  "CLOCHE_UNREACHABLE_TIMEOUT" .Values.timeouts.unreachable
  "CLOCHE_CONTROLLER_SECRET_FILE" "/etc/cloche/controller"
  "CLOCHE_GATEWAY_SECRET_FILE" "/etc/cloche/gateway"
  "CLOCHE_EGRESS_SECRET_FILE" "/etc/cloche/egress"
}}
{{- include "cloche.workload" (dict "root" . "component" "controller" "env" $env
  "ports" (dict "http" 8080) "keys" (list "controller" "gateway" "egress")) }}
