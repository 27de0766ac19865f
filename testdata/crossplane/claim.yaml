# scripts/differential/xrd.py edits the claim. claim.tsv has what the API server answered.
apiVersion: example.org/v1
kind: Well
metadata: {name: yard, namespace: default}
spec:
  depth: 12
  compositionSelector: {matchLabels: {soil: clay}}
  compositeDeletePolicy: Foreground
  resourceRef: {apiVersion: example.org/v1, kind: XWell, name: yard}
  writeConnectionSecretToRef: {name: yard}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xwells.example.org}
spec:
  group: example.org
  names: {kind: XWell, plural: xwells}
  claimNames: {kind: Well, plural: wells}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              oneOf: [{required: [depth]}, {required: [pump]}]
              x-kubernetes-validations: [{rule: has(self.compositionRef) || has(self.compositionSelector)}]
              properties: {depth: {Type: integer, MAXIMUM: 20}, pump: {type: boolean}}
