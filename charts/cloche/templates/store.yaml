{{- if and .Values.store.persistent (not .Values.store.existingClaim) (not (include "cloche.storeIsShared" .)) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "cloche.metadata" (list . "store") | nindent 2 }}
  annotations:
    # An uninstall must not erase the audit trail.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.store.size | quote }}}
{{- end }}
