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
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - {step: ready, functionRef: {name: function-auto-ready}}
    - {step: ready, functionRef: {name: function-auto-ready}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: wrong-mode}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  mode: Resources
  pipeline:
    - {step: ready, functionRef: {name: function-auto-ready}}
#= error[crossplane-pipeline-invalid] line 24 <ready>: two steps are named `ready`
#= warning[crossplane-pipeline-invalid] line 28 <wrong-mode>: this Composition is in Resources mode and lists nothing in `spec.resources`
#= note[crossplane-not-checked] line 29 <spec>: this Composition is partly checked, because `spec` cannot be fully analyzed
