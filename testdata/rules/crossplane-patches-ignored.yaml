apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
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
  mode: Pipeline
  environment:
    patches: [{fromFieldPath: spec.title, toFieldPath: title}]
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: title, toFieldPath: data.a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: native}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  environment:
    patches: [{fromFieldPath: spec.title, toFieldPath: title}]
  resources:
    - patches:
        - {type: FromEnvironmentFieldPath, fromFieldPath: title, toFieldPath: data.a}
#= error[crossplane-patches-ignored] line 26 <patches>: these patches never run in Pipeline mode
#=   help: move them to `environment.patches` of a patch-and-transform step
#= note[crossplane-not-checked] line 47 <patches:>: this Composition is partly checked, because the type of the resource `resources[0]` is not known
