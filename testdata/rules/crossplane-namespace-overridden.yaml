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
                space: {type: string}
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
          - {name: a, base: {kind: Secret, metadata: {namespace: web}}}
          - {name: b, base: {kind: Secret}, patches: [{fromFieldPath: spec.space, toFieldPath: metadata.namespace}]}
          - {name: c, base: {kind: Secret, metadata: {namespace: replaced}}, patches: [{fromFieldPath: metadata.namespace}]}
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            kind: Secret
            metadata:
              namespace: vault
            ---
            kind: Secret
            metadata:
              namespace: {{ .observed.composite.resource.metadata.namespace }}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: regions.example.org}
spec:
  scope: Cluster
  group: example.org
  names: {kind: Region, plural: regions}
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
metadata: {name: region}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Region}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources: [{name: a, base: {kind: Secret, metadata: {namespace: fine}}}]
#= note[crossplane-not-checked] line 32 <a>: this Composition is partly checked, because the type of the resource `a` is not known
#= warning[crossplane-namespace-overridden] line 32 <web>: Crossplane replaces the namespace `web` with that of the XR
#= warning[crossplane-namespace-overridden] line 33 <metadata.namespace>: Crossplane replaces the patched namespace with that of the XR
#= warning[crossplane-namespace-overridden] line 45 <vault>: Crossplane replaces the namespace `vault` with that of the XR
#= note[crossplane-not-checked] line 78 <a>: this Composition is partly checked, because the type of the resource `a` is not known
