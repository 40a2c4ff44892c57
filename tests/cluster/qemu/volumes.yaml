# Stands in for a provisioner: a default class, and folders in the guest that boot-node makes. A
# volume is used once, so a kept cluster lasts for four runs of the whole suite.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: guest
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: guest-0}
spec:
  storageClassName: guest
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/0}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: guest-1}
spec:
  storageClassName: guest
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/1}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: guest-2}
spec:
  storageClassName: guest
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/2}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: guest-3}
spec:
  storageClassName: guest
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/3}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]
