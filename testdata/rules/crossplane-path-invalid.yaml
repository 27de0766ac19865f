apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            status: {properties: {url: {type: string}}}
            spec:
              properties:
                title: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets: [{name: idle, patches: [{fromFieldPath: spec.}]}]
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {fromFieldPath: spec..title, toFieldPath: data.a}
              - {fromFieldPath: metadata.name, toFieldPath: "data.[a]"}
              - {fromFieldPath: "metadata.labels[a"}
              - {fromFieldPath: "metadata.labels[a.b]", toFieldPath: "items[*]name"}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: check-without-path}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            readinessChecks: [{type: None, fieldPath: .status}]
