apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one}
spec:
  topology:
    classRef: {name: kiosk}
    version: v1.34.0
    variables:
    - {name: site, value: "${SITE}"}
    - {name: release, value: "${RELEASE}"}
    controlPlane:
      variables:
        overrides:
        - {name: site, value: oslo}
        - {name: row, value: b}
        #varscope:ignore[override-no-effect] without spaces
        - {name: rack, value: c}
