apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: tags
  annotations:
    varscope/scopes: |
      fromExtension: machinePool
spec:
  variables:
  - name: field
    scope: [controlPlane, workers]
    schema: {openAPIV3Schema: {type: string}}
  - name: annotated
    schema:
      openAPIV3Schema:
        type: string
        x-metadata: {annotations: {varscope/scope: "cluster, machineDeployment:gpu-*"}}
  patches:
  - name: outside
    external: {discoverVariablesExtension: discover.outside, generatePatchesExtension: generate.outside}
