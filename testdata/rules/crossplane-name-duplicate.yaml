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
                pages: {type: array, items: {type: string}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: resources}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  resources:
    - name: page
      base: {apiVersion: v1, kind: ConfigMap}
    - name: page
      base: {apiVersion: v1, kind: ConfigMap}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: patches}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: first
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
    - step: override
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: template}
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
            {{- $pages := .observed.composite.resource.spec.pages }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "twice" }}
            ---
            apiVersion: v1
            kind: Secret
            metadata:
              annotations:
                {{ setResourceNameAnnotation "twice" }}
            {{- if $pages }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "either" }}
            {{- else }}
            ---
            apiVersion: v1
            kind: Secret
            metadata:
              annotations:
                {{ setResourceNameAnnotation "either" }}
            {{- end }}
            {{- range $pages }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "each" }}
            {{- end }}
            {{- range $pages }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "first" }}
            {{- break }}
            {{- end }}
#= error[crossplane-name-duplicate] line 27 <page>: two resources are named `page`
#= warning[crossplane-name-duplicate] line 44 <page>: this resource replaces an earlier one that is also named `page`
#= warning[crossplane-name-duplicate] line 81 <{{ setResourceNameAnnotation "twice" }}>: this resource replaces an earlier one that is also named `twice`
#= warning[crossplane-name-duplicate] line 103 <{{ setResourceNameAnnotation "each" }}>: each item of the loop replaces the resource `each`
#=   help: put the item's index or key into the name
