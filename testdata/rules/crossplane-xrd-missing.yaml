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
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - fromFieldPath: spec.any
              - fromFieldPath: spec..broken
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: shops.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Shop, plural: shops}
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
metadata: {name: shop}
spec:
  compositeTypeRef: {apiVersion: example.org/v2, kind: Shop}
  pipeline:
    - {step: ready, functionRef: {name: function-auto-ready}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: twins.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Twin, plural: twins}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            status: {properties: {url: {type: string}}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: twins.example.org}
spec:
  scope: Cluster
  group: example.org
  names: {kind: Twin, plural: twins}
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
metadata: {name: twin}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Twin}
  pipeline:
    - {step: ready, functionRef: {name: function-auto-ready}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: copys.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Copy, plural: copys}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            status: {properties: {url: {type: string}}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: copys.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Copy, plural: copys}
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
metadata: {name: copy}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Copy}
  pipeline:
    - {step: ready, functionRef: {name: function-auto-ready}}
#= warning[crossplane-xrd-missing] line 5 <Site>: the XRD of `Site` in `example.org` is not among the inputs
#=   help: add the XRD to the inputs, so that the XR's fields are checked
#= note[crossplane-not-checked] line 7 <patch>: this Composition is partly checked, because the step `patch` cannot be fully analyzed
#= warning[crossplane-resource-invalid] line 16 <spec>: `ConfigMap` has no field `spec`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= error[crossplane-path-invalid] line 17 <.>: the field path does not parse: it has two dots in a row
#= warning[crossplane-xrd-missing] line 39 <example.org/v2>: the XRD of `Shop` has no version `v2`
#=   help: did you mean `v1`?
#= warning[crossplane-xrd-missing] line 79 <Twin>: several different XRDs declare `Twin`, and none is nearest
