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
        patchSets:
          - {name: common, patches: [{fromFieldPath: spec.title}]}
          - {name: outer, patches: [{type: PatchSet, patchSetName: common}]}
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: PatchSet, patchSetName: comon}
              - {type: PatchSet, patchSetName: outer}
    - step: next
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: PatchSet, patchSetName: outer}
#= note[crossplane-not-checked] line 26 <patch>: this Composition is partly checked, because the step `patch` cannot be fully analyzed
#= error[crossplane-patch-set-invalid] line 33 <common>: a patch set cannot include another patch set
#= error[crossplane-patch-set-invalid] line 38 <comon>: the patch set `comon` is not defined in this step
#=   help: did you mean `common`?
#= error[crossplane-patch-set-invalid] line 49 <outer>: the patch set `outer` is not defined in this step
