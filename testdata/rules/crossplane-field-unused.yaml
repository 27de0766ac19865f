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
                idle: {type: object, properties: {inner: {type: string}}}
                bound: {type: string}
                elsewhere: {type: string}
                whole: {type: object, properties: {inner: {type: string}}}
                tested: {type: object, properties: {read: {type: string}, unread: {type: string}}}
                routes: {type: array, items: {type: object, properties: {host: {type: string}, port: {type: integer}}}}
                writeConnectionSecretToRef: {type: object}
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
            {{ $spec := .observed.composite.resource.spec }}{{ $bound := $spec.bound }}
            {{ toYaml $spec.whole }}{{ with $spec.tested }}{{ .read }}{{ end }}{{ range $spec.routes }}{{ .host }}{{ end }}
    - {step: ready, functionRef: {name: function-auto-ready}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: other}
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
              - fromFieldPath: spec.elsewhere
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
            spec:
              properties:
                unknown: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: shop}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Shop}
  pipeline:
    - {step: custom, functionRef: {name: function-kcl}}
#= warning[crossplane-field-unused] line 18 <idle>: no step reads the field `spec.idle`
#= warning[crossplane-field-unused] line 19 <bound>: no step reads the field `spec.bound`
#= warning[crossplane-field-unused] line 22 <unread>: no step reads the field `spec.tested.unread`
#= warning[crossplane-field-unused] line 23 <port>: no step reads the field `spec.routes[*].port`
#= note[crossplane-not-checked] line 41 <{{ toYaml $spec.whole }}{{ with $spec.tested }}{{ .read }}{{ end }}{{ range $spec.routes }}{{ .host }}>: this Composition is partly checked, because the type of this document is computed
#= warning[crossplane-resource-invalid] line 59 <spec>: `ConfigMap` has no field `spec`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= note[crossplane-not-checked] line 86 <custom>: this Composition is partly checked, because the function of the step `custom` cannot be analyzed
