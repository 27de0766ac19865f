# scripts/differential/xrd.py edits the XR. xr.tsv has what the API server answered.
apiVersion: example.org/v1
kind: Oven
metadata: {name: bread, namespace: default, labels: {town: porto}}
spec:
  fuel: wood
  heat: 250
  note: null
  port: web
  trays: [{name: top, loaves: 4}, {name: low}]
  tags: {use: daily}
  extra: {any: thing}
  writeConnectionSecretToRef: {name: bread}
  crossplane:
    compositionRef: {name: brick}
    compositionUpdatePolicy: Manual
    resourceRefs: [{apiVersion: v1, kind: ConfigMap, name: bread}]
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: ovens.example.org}
spec:
  group: example.org
  names: {kind: Oven, plural: ovens}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: self.metadata.name != self.spec.fuel}]
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 8}}}
            spec:
              type: object
              required: [fuel]
              # Crossplane leaves these two out of the CRD.
              anyOf: [{required: [heat]}]
              maxProperties: 2
              x-kubernetes-validations:
                - rule: has(self.writeConnectionSecretToRef) || self.heat < 100
                - rule: has(self.crossplane) || has(self.trays)
              properties:
                fuel: {type: string, enum: [wood, word, bread]}
                heat: {type: integer, default: 200, minimum: 1}
                note: {type: string, nullable: true}
                port: {x-kubernetes-int-or-string: true}
                tags: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                writeConnectionSecretToRef: {type: object, required: [name], properties: {name: {type: string}}}
                trays:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, loaves: {type: integer, multipleOf: 2}}
