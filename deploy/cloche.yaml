# Generated from the chart by deploy/generate. It holds no keys: see docs/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: cloche
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# Open to all, so that no default-deny of the namespace can close the canary and fake the proof.
# The proxy serves only those who hold a session's token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cloche-egress
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: egress
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: "cloche"
      app.kubernetes.io/component: egress
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 3128}, {port: 3129}, {port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cloche-gateway
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: "cloche"
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8000}, {port: 8080}]
    - ports: [{port: 8001}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: cloche
              app.kubernetes.io/instance: "cloche"
              app.kubernetes.io/component: egress
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloche-controller
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloche-egress
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: egress
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloche-gateway
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
---
# Not the default account, to which a cloud identity may be attached.
apiVersion: v1
kind: ServiceAccount
metadata: {name: cloche-browser, namespace: "cloche"}
automountServiceAccountToken: false
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cloche-store
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: store
  annotations:
    # An uninstall must not erase the audit trail.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: "5Gi"}
---
# The controller's only right outside a namespace: to see whether the CRDs are older than the controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "cloche:cloche:crds"}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [browserpolicies.cloche.dev, browsersessions.cloche.dev]
    verbs: [get]
---
# Lets the gateway ask who holds a token, and what RBAC lets them do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "cloche:cloche:reviews"}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
# Bind it in the session namespace. The verb means nothing to the API server itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cloche-admin}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [administer]}
---
# Bind it in the session namespace. The verb means nothing to the API server itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cloche-agent}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [use]}
---
# Bind it in the session namespace. The verb means nothing to the API server itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cloche-operator}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [operate]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "cloche:cloche:crds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cloche:cloche:crds"}
subjects:
  - {kind: ServiceAccount, name: cloche-controller, namespace: "cloche"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "cloche:cloche:reviews"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cloche:cloche:reviews"}
subjects:
  - {kind: ServiceAccount, name: cloche-gateway, namespace: "cloche"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cloche-controller-system, namespace: "cloche"}
rules:
  - {apiGroups: [""], resources: [services], resourceNames: [cloche-egress], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  # Some clusters let only those who may delete an object give it an owner.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cloche-controller], verbs: [get, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cloche-controller, namespace: "cloche"}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [get, list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, delete]}
  - {apiGroups: [cloche.dev], resources: [browserpolicies/status, browsersessions/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, update]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cloche-gateway, namespace: "cloche"}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies], verbs: [list, watch]}
  - {apiGroups: [cloche.dev], resources: [browsersessions], verbs: [get, list, watch, create, patch, delete]}
  # RBAC cannot select by label, so the gateway itself checks cloche.dev/browser-secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: cloche-egress, namespace: "cloche"}
rules:
  - {apiGroups: [cloche.dev], resources: [browserpolicies, browsersessions], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cloche-controller-system, namespace: "cloche"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cloche-controller-system}
subjects:
  - {kind: ServiceAccount, name: cloche-controller, namespace: "cloche"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cloche-controller, namespace: "cloche"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cloche-controller}
subjects:
  - {kind: ServiceAccount, name: cloche-controller, namespace: "cloche"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cloche-gateway, namespace: "cloche"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cloche-gateway}
subjects:
  - {kind: ServiceAccount, name: cloche-gateway, namespace: "cloche"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: cloche-egress, namespace: "cloche"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cloche-egress}
subjects:
  - {kind: ServiceAccount, name: cloche-egress, namespace: "cloche"}
---
apiVersion: v1
kind: Service
metadata:
  name: cloche-egress
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: egress
spec:
  selector:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: egress
  ports:
    - {name: proxy, port: 3128}
    - {name: canary, port: 3129}
---
apiVersion: v1
kind: Service
metadata:
  name: cloche-gateway
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
spec:
  selector:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
  ports:
    - {name: http, port: 8000}
---
# Apart from the gateway's own Service, so that exposing that one never exposes this port.
apiVersion: v1
kind: Service
metadata:
  name: cloche-verdicts
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: verdicts
spec:
  selector:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
  ports:
    - {name: verdicts, port: 8001}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloche-controller
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: controller
spec:
  replicas: 1
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  selector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: "cloche"
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: cloche
        app.kubernetes.io/name: cloche
      annotations:
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: cloche-controller
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      topologySpreadConstraints:
        - topologyKey: "kubernetes.io/hostname"
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          # Counts only this version's pods, or a rollout would spread the new among the old.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cloche
              app.kubernetes.io/instance: "cloche"
              app.kubernetes.io/component: controller
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: "cloche-controller:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [controller]
          env:
            - {name: CLOCHE_BROWSER_IMAGE, value: "cloche-browser:0.1.0"}
            - {name: CLOCHE_BROWSER_PULL_POLICY, value: "IfNotPresent"}
            - {name: CLOCHE_BROWSER_SERVICE_ACCOUNT, value: "cloche-browser"}
            - {name: CLOCHE_CONTROLLER_SECRET_FILE, value: "/etc/cloche/controller"}
            - {name: CLOCHE_EGRESS_SECRET_FILE, value: "/etc/cloche/egress"}
            - {name: CLOCHE_EGRESS_SERVICE, value: "cloche-egress"}
            - {name: CLOCHE_GATEWAY_SECRET_FILE, value: "/etc/cloche/gateway"}
            - {name: CLOCHE_HEADED_IMAGE, value: "cloche-headed:0.1.0"}
            - {name: CLOCHE_HEALTH_LISTEN, value: "0.0.0.0:8080"}
            - {name: CLOCHE_INSTANCE, value: "cloche"}
            - {name: CLOCHE_ISOLATION_PROOF, value: "true"}
            - {name: CLOCHE_LEASE, value: "cloche-controller"}
            - {name: CLOCHE_LEASE_DURATION, value: "30s"}
            - {name: CLOCHE_LINK_TIMEOUT, value: "10s"}
            - {name: CLOCHE_LOG, value: "info"}
            - {name: CLOCHE_METRICS, value: "true"}
            - {name: CLOCHE_QUEUE_LENGTH, value: "100"}
            - {name: CLOCHE_QUEUE_TIMEOUT, value: "15s"}
            - {name: CLOCHE_SESSION_NAMESPACE, value: "cloche"}
            - {name: CLOCHE_START_TIMEOUT, value: "3m"}
            - {name: CLOCHE_UNREACHABLE_TIMEOUT, value: "2m"}
          ports:
            - {name: http, containerPort: 8080}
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
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/cloche, readOnly: true}
      volumes:
        - name: keys
          secret:
            secretName: "cloche-keys"
            defaultMode: 288 # 0440
            items:
              - {key: controller, path: controller}
              - {key: gateway, path: gateway}
              - {key: egress, path: egress}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloche-egress
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: egress
spec:
  replicas: 1
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  selector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: "cloche"
      app.kubernetes.io/component: egress
  template:
    metadata:
      labels:
        app.kubernetes.io/component: egress
        app.kubernetes.io/instance: cloche
        app.kubernetes.io/name: cloche
        istio.io/dataplane-mode: none
        sidecar.istio.io/inject: "false"
      annotations:
        linkerd.io/inject: disabled
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: cloche-egress
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 50
      topologySpreadConstraints:
        - topologyKey: "kubernetes.io/hostname"
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          # Counts only this version's pods, or a rollout would spread the new among the old.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cloche
              app.kubernetes.io/instance: "cloche"
              app.kubernetes.io/component: egress
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: egress
          image: "cloche-controller:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [egress]
          env:
            - {name: CLOCHE_CANARY_LISTEN, value: "0.0.0.0:3129"}
            - {name: CLOCHE_DRAIN_TIMEOUT, value: "30s"}
            - {name: CLOCHE_EGRESS_SECRET_FILE, value: "/etc/cloche/egress"}
            - {name: CLOCHE_HEALTH_LISTEN, value: "0.0.0.0:8080"}
            - {name: CLOCHE_LISTEN, value: "0.0.0.0:3128"}
            - {name: CLOCHE_LOG, value: "info"}
            - {name: CLOCHE_METRICS, value: "true"}
            - {name: CLOCHE_SESSION_NAMESPACE, value: "cloche"}
            - {name: CLOCHE_STALE_TIMEOUT, value: "1m"}
            - {name: CLOCHE_VERDICTS_SECRET_FILE, value: "/etc/cloche/verdicts"}
            - {name: CLOCHE_VERDICTS_URL, value: "http://cloche-verdicts.cloche.svc:8001"}
          ports:
            - {name: canary, containerPort: 3129}
            - {name: http, containerPort: 8080}
            - {name: proxy, containerPort: 3128}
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
          lifecycle:
            # Keeps serving until the Service has stopped sending to this pod.
            preStop: {sleep: {seconds: 5}}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/cloche, readOnly: true}
      volumes:
        - name: keys
          secret:
            secretName: "cloche-keys"
            defaultMode: 288 # 0440
            items:
              - {key: egress, path: egress}
              - {key: verdicts, path: verdicts}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloche-gateway
  namespace: "cloche"
  labels:
    app.kubernetes.io/name: cloche
    app.kubernetes.io/instance: "cloche"
    app.kubernetes.io/component: gateway
spec:
  replicas: 1
  # Two gateways must never share the store's volume. Unlike a rolling update, this stops the old one.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: cloche
      app.kubernetes.io/instance: "cloche"
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/component: gateway
        app.kubernetes.io/instance: cloche
        app.kubernetes.io/name: cloche
      annotations:
        config.linkerd.io/skip-inbound-ports: "8001"
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
        traffic.sidecar.istio.io/excludeInboundPorts: "8001"
    spec:
      serviceAccountName: cloche-gateway
      # A Service named cloche-* would otherwise set CLOCHE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 25
      topologySpreadConstraints:
        - topologyKey: "kubernetes.io/hostname"
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          nodeTaintsPolicy: Honor
          # Counts only this version's pods, or a rollout would spread the new among the old.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: cloche
              app.kubernetes.io/instance: "cloche"
              app.kubernetes.io/component: gateway
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: "cloche-controller:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [gateway]
          env:
            - {name: CLOCHE_ALLOWED_HOST, value: "cloche-gateway,cloche-gateway.cloche,cloche-gateway.cloche.svc,cloche-gateway.cloche.svc.cluster.local"}
            - {name: CLOCHE_ARTIFACT_MIB, value: "512"}
            - {name: CLOCHE_ARTIFACT_RETENTION, value: "168h"}
            - {name: CLOCHE_AUDIT_RETENTION, value: "2160h"}
            - {name: CLOCHE_AUTH_MAX_AGE, value: "720h"}
            - {name: CLOCHE_CLEANUP_INTERVAL, value: "1h"}
            - {name: CLOCHE_DATA_DIR, value: "/var/lib/cloche"}
            - {name: CLOCHE_DRAIN_TIMEOUT, value: "10s"}
            - {name: CLOCHE_ENCRYPTION_KEY_FILE, value: "/etc/cloche/encryption"}
            - {name: CLOCHE_GATEWAY_SECRET_FILE, value: "/etc/cloche/gateway"}
            - {name: CLOCHE_KUBERNETES_AUDIENCE, value: "cloche"}
            - {name: CLOCHE_LISTEN, value: "0.0.0.0:8000"}
            - {name: CLOCHE_LOG, value: "info"}
            - {name: CLOCHE_METRICS, value: "true"}
            - {name: CLOCHE_METRICS_LISTEN, value: "0.0.0.0:8080"}
            - {name: CLOCHE_OPEN_TIMEOUT, value: "2m"}
            - {name: CLOCHE_PICTURE_RETENTION, value: "24h"}
            - {name: CLOCHE_PRODUCTION, value: "true"}
            - {name: CLOCHE_QUEUE_LENGTH, value: "100"}
            - {name: CLOCHE_QUEUE_TIMEOUT, value: "15s"}
            - {name: CLOCHE_RATE_LIMIT, value: "3000"}
            - {name: CLOCHE_REQUIRE_OPERATOR_ID, value: "false"}
            - {name: CLOCHE_SCHEDULE_RENEWAL, value: "720h"}
            - {name: CLOCHE_SESSION_NAMESPACE, value: "cloche"}
            - {name: CLOCHE_TOKEN_FILE, value: "/etc/cloche/tokens"}
            - {name: CLOCHE_TOOL_PROFILE, value: "default"}
            - {name: CLOCHE_UPLOAD_RETENTION, value: "24h"}
            - {name: CLOCHE_VERDICTS_LISTEN, value: "0.0.0.0:8001"}
            - {name: CLOCHE_VERDICTS_SECRET_FILE, value: "/etc/cloche/verdicts"}
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 8080}
            - {name: verdicts, containerPort: 8001}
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
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              ephemeral-storage: 1Gi
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/cloche, readOnly: true}
            - {"mountPath":"/var/lib/cloche","name":"store"}
            - {"mountPath":"/tmp","name":"tmp"}
      volumes:
        - name: keys
          secret:
            secretName: "cloche-keys"
            defaultMode: 288 # 0440
            items:
              - {key: gateway, path: gateway}
              - {key: verdicts, path: verdicts}
              - {key: encryption, path: encryption}
              - {key: tokens, path: tokens}
        - {"name":"store","persistentVolumeClaim":{"claimName":"cloche-store"}}
        - {"emptyDir":{},"name":"tmp"}
