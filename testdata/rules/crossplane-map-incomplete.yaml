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
                theme: {type: string, enum: [light, dark]}
                font: {type: string, default: serif}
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
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - fromFieldPath: spec.theme
                toFieldPath: data.a
                transforms: [{type: map, map: {light: white}}]
              - fromFieldPath: spec.font
                toFieldPath: data.b
                transforms: [{type: map, map: {sans: Arial}}]
              - fromFieldPath: spec.theme
                toFieldPath: data.complete
                transforms: [{type: map, map: {light: white, dark: black}}]
              - fromFieldPath: spec.theme
                toFieldPath: data.changed
                transforms:
                  - {type: string, string: {type: Convert, convert: ToUpper}}
                  - {type: map, map: {LIGHT: white, DARK: black}}
#= warning[crossplane-map-incomplete] line 37 <map>: this map lacks `dark`, so the patch fails on such a value
#= warning[crossplane-map-incomplete] line 40 <map>: this map lacks `serif`, so the patch fails on such a value
#=   help: `serif` is the default, so this affects every XR that omits the field
