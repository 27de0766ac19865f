apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: lab-1
spec:
  topology:
    classRef: {name: lab}
    version: v1.34.0
    variables:
    - {name: etcdKey, value: key-7}
    workers:
      machineDeployments:
      - name: web
        class: general
      - name: train
        class: gpu
        variables:
          overrides:
          - {name: gpuDriver, value: r570}
