infrastructure:
  templateRef: {apiVersion: example.com/v1, kind: RackClusterTemplate, name: rack}
controlPlane:
  # A known kind in an unknown version has no schema either.
  templateRef:
    {apiVersion: controlplane.cluster.x-k8s.io/v9, kind: KamajiControlPlaneTemplate, name: hosted}
patches:
- name: rows
  definitions:
  - selector:
      apiVersion: example.com/v1
      kind: RackClusterTemplate
      matchResources: {infrastructureCluster: true}
    jsonPatches:
    - {op: replace, path: /spec/template/spec/rows, value: all}
    # One single value may well stand for another, and a placeholder for anything.
    - {op: replace, path: /spec/template/spec/memory, value: 8}
    - {op: replace, path: /spec/template/spec/tags, value: [a]}
---
apiVersion: example.com/v1
kind: RackClusterTemplate
metadata: {name: rack}
spec: {template: {spec: {rows: [3], memory: 4Gi, tags: "${TAGS}"}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v9
kind: KamajiControlPlaneTemplate
metadata: {name: hosted}
spec: {template: {spec: {}}}
