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
#= note[crossplane-not-checked] line 26 <patch>: this Composition is partly checked, because the step `patch` cannot be fully analyzed
#= warning[crossplane-path-invalid] line 31 <.>: the field path does not parse: it ends with a dot
#= error[crossplane-path-invalid] line 36 <.>: the field path does not parse: it has two dots in a row
#= error[crossplane-path-invalid] line 37 <.>: the field path does not parse: it has a dot before `[`
#= error[crossplane-path-invalid] line 38 <[>: the field path does not parse: this `[` is never closed
#= warning[crossplane-resource-invalid] line 39 <items>: `ConfigMap` has no field `items`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= warning[crossplane-path-invalid] line 55 <.>: the field path does not parse: it starts with a dot
