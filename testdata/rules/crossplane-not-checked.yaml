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
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: opaque}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - {step: script, functionRef: {name: function-kcl}}
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: probe
            base: {apiVersion: example.org/v1, kind: Probe}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: unknown-kind}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: probe
            base: {apiVersion: example.org/v1, kind: Probe}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: computed}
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
            {{ .context.manifest | toYaml }}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: followed}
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
    - {step: ready, functionRef: {name: function-auto-ready}}
#= note[crossplane-not-checked] line 21 <script>: this Composition is partly checked, because the function of the step `script` cannot be analyzed
#= note[crossplane-not-checked] line 44 <Probe>: this Composition is partly checked, because no schema is known for `Probe` in `example.org/v1`
#= note[crossplane-not-checked] line 60 <{{ .context.manifest | toYaml }}>: this Composition is partly checked, because the type of this document is computed
