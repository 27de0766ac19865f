# varscope: ignore[no-such-rule]
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: store-2
spec:
  topology:
    classRef: {name: shop}
    version: v1.34.0
    variables:
    - {name: site, value: oslo}
    workers:
      machineDeployments:
      - name: web
        class: general
        variables:
          overrides:
          - {name: site, value: porto}
          - {name: gpuDriver, value: r570}
