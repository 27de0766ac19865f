# scripts/differential/xrd.py edits this. xrd.tsv has what Crossplane and the API server answered.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xmills.example.org}
spec:
  group: example.org
  names: {kind: XMill, plural: xmills, singular: xmill, shortNames: [xm], categories: [mills]}
  claimNames: {kind: Mill, plural: mills}
  connectionSecretKeys: [token]
  defaultCompositionRef: {name: water}
  versions:
    - name: v1
      served: true
      referenceable: true
      additionalPrinterColumns: [{name: Wheels, type: integer, jsonPath: .spec.wheels}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [town]
              properties:
                town: {type: string, maxLength: 20}
                wheels: {type: integer, default: 2}
                ratio: {type: number, nullable: true}
                port: {x-kubernetes-int-or-string: true}
                hosts: {type: array, items: {type: string}}
                tags: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                job:
                  type: object
                  x-kubernetes-embedded-resource: true
                  properties: {metadata: {type: object}, spec: {type: object}}
                stones:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, weight: {type: integer}}
            status:
              type: object
              properties:
                flour: {type: integer}
    - name: v1alpha1
      served: false
      referenceable: false
      schema: {openAPIV3Schema: {type: object}}
