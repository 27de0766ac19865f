apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: empty
    - id: both
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: both}}
      externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: both}}
    - id: kindless
      template: {apiVersion: v1, metadata: {name: kindless}}
    - id: looped
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: looped}
      forEach: [{row: "${[1]}"}]
    - id: single
      includeWhen: ${true}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: single
    - id: paired
      forEach:
        - {row: "${['a']}", column: "${['b']}"}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}-${column}
    - id: flat
      externalRef: {apiVersion: v1, kind: ConfigMap, name: flat}
    - id: fine
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: fine}
      forEach: []
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: patch
spec:
  resources:
    - id: ${schema.spec.anything}
