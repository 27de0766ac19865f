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
        environment: {patches: [{type: CombineToEnvironment}, {type: PatchSet, patchSetName: a}]}
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {toFieldPath: data.a}
              - {type: CombineFromComposite, combine: {variables: [{fromFieldPath: spec.title}]}}
              - {type: FromCompositeFieldpath, fromFieldPath: spec.title}
              - {type: PatchSet}
#= note[crossplane-not-checked] line 26 <patch>: this Composition is partly checked, because the step `patch` cannot be fully analyzed
#= error[crossplane-patch-invalid] line 31 <CombineToEnvironment>: a patch of the type `CombineToEnvironment` is not allowed here
#= error[crossplane-patch-invalid] line 31 <PatchSet>: a patch of the type `PatchSet` is not allowed here
#= error[crossplane-patch-invalid] line 36 <toFieldPath>: this patch needs `fromFieldPath`
#= error[crossplane-patch-invalid] line 37 <type>: this patch needs `toFieldPath`
#= error[crossplane-input-invalid] line 37 <combine>: `input.resources[0].patches[1].combine` is missing the required field `strategy`
#= error[crossplane-patch-invalid] line 38 <FromCompositeFieldpath>: unknown patch type `FromCompositeFieldpath`
#=   help: did you mean `FromCompositeFieldPath`?
#= error[crossplane-patch-invalid] line 39 <type>: this patch needs `patchSetName`
