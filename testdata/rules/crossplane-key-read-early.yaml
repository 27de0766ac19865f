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
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: facts}
data: {city: Oslo}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $env := index .context "apiextensions.crossplane.io/environment" }}
            {{ $env.city }}{{ if false }}{{ $env.city }}{{ end }}
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: Context
            data:
              apiextensions.crossplane.io/environment:
                visits: {{ $env.visits | default 1 }}
    - step: load
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs: [{ref: {name: facts}}]
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        environment: {patches: [{type: ToCompositeFieldPath, fromFieldPath: id, toFieldPath: status.url}]}
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: data.a}
              - {type: ToEnvironmentFieldPath, fromFieldPath: metadata.uid, toFieldPath: id}
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: city, toFieldPath: data.a}
#= note[crossplane-not-checked] line 37 <{{ $env.city }}>: this Composition is partly checked, because the type of this document is computed
#= error[crossplane-key-read-early] line 37 <.city>: `city` is read from the environment before the step `load` supplies it
#=   help: the environment starts empty on each reconcile, so the write must come first
#= error[crossplane-key-read-early] line 56 <id>: `id` is read from the environment before it is written there
#=   help: the environment starts empty on each reconcile, so the write must come first
#= error[crossplane-key-read-early] line 61 <id>: `id` is read from the environment before it is written there
#=   help: the environment starts empty on each reconcile, so the write must come first
