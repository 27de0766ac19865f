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
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Probe}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              required: [url]
              x-kubernetes-validations: [{rule: has(self.zone), message: spec.zone is a required parameter}]
              properties: {url: {type: string}, note: {type: string}, zone: {type: string}}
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
          - name: early
            base: {apiVersion: example.org/v1, kind: Probe}
            patches:
              - {fromFieldPath: status.url, toFieldPath: spec.url}
              - {fromFieldPath: status.url, toFieldPath: spec.note}
              - {type: ToEnvironmentFieldPath, fromFieldPath: status.zone, toFieldPath: zone}
          - name: through-environment
            base: {apiVersion: example.org/v1, kind: Probe, spec: {url: set}}
            patches:
              - {fromFieldPath: status.url, toFieldPath: spec.url}
              - {type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: spec.zone}
          - name: waits
            base: {apiVersion: example.org/v1, kind: Probe}
            patches: [{fromFieldPath: status.url, toFieldPath: spec.url, policy: {fromFieldPath: Required}}]
#= warning[crossplane-value-late] line 49 <status.url>: `Probe` requires `spec.url`, but `status.url` is absent at first
#=   help: set `policy.fromFieldPath: Required`, so that the resource waits
#= warning[crossplane-value-late] line 56 <zone>: `Probe` requires `spec.zone`, but `zone` is absent at first
#=   help: set `policy.fromFieldPath: Required`, so that the resource waits
