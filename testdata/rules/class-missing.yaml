---
topology:
  classRef: {name: dmeo}
---
topology:
  classRef: {name: 'x-${CLASS}'}
---
# Look-alikes that stay quiet.
topology:
  classRef: {name: demo, namespace: any}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
spec: {paused: true}
