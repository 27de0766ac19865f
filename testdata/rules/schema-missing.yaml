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
#= note[schema-missing] line 2 <RackClusterTemplate>: the fields of `KamajiControlPlaneTemplate/v9` and `RackClusterTemplate/v1` are not checked, because no schema is built in
#=   help: pass the provider's CRDs too, as in `kubectl get crds,mutatingwebhookconfigurations -o yaml | varscope check . -`
#= warning[crd-violation] line 15 </spec/template/spec/rows>: patch `rows` changes `spec.template.spec.rows` from a list to a string
#=   help: write the type that `RackClusterTemplate` has there, or pass its CRD to check
