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
          type: object
          properties:
            spec:
              properties:
                url: {type: string}
                count: {type: integer}
                method: {type: string, enum: [GET, POST]}
                names: {type: array, items: {type: string}}
            status:
              properties:
                failures: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.org}
spec:
  scope: Cluster
  group: example.org
  names: {kind: Probe}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [url]
              properties:
                url: {type: string}
                seconds: {type: integer}
                method: {type: string, enum: [GET, HEAD]}
                ports: {type: array, items: {type: integer}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties: {failures: {type: integer}}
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
        resources:
          - name: wrong
            base: {apiVersion: example.org/v1, kind: Probe}
            patches:
              - {fromFieldPath: spec.count, toFieldPath: spec.url}
              - {fromFieldPath: spec.count, toFieldPath: metadata.labels.count}
              - {fromFieldPath: spec.names, toFieldPath: spec.ports}
              - {fromFieldPath: spec.method}
              - fromFieldPath: spec.count
                toFieldPath: spec.seconds
                transforms: [{type: map, map: {"1": 60}}]
              - {type: ToCompositeFieldPath, fromFieldPath: status.failures}
          - name: converted
            base: {apiVersion: example.org/v1, kind: Probe}
            patches:
              - {fromFieldPath: spec.url}
              - fromFieldPath: spec.method
                toFieldPath: spec.seconds
                transforms: [{type: map, map: {GET: 5, POST: 30}}]
              - fromFieldPath: spec.url
                toFieldPath: spec.ports[0]
                transforms: [{type: convert, convert: {toType: int}}]
#= error[crossplane-type-mismatch] line 66 <spec.url>: `spec.url` must be a string, but the patch writes an integer
#=   help: add a `convert` transform
#= error[crossplane-type-mismatch] line 67 <metadata.labels.count>: `metadata.labels.count` must be a string, but the patch writes an integer
#=   help: add a `convert` transform
#= error[crossplane-type-mismatch] line 68 <spec.ports>: each item of `spec.ports` must be an integer, but the patch writes a string
#= warning[crossplane-type-mismatch] line 69 <spec.method>: the patch may write "POST", which `spec.method` does not accept
#= error[crossplane-type-mismatch] line 72 <map>: this `map` transform needs a string, but gets an integer
#=   help: add a `convert` transform
#= error[crossplane-type-mismatch] line 73 <status.failures>: `status.failures` must be a string, but the patch writes an integer
#=   help: add a `convert` transform
