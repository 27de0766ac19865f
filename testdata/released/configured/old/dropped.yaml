apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: dropped}
spec:
  topology: {classRef: {name: retired}, version: v1.34.0}
