apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: apple-trees
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: apple-trees
    - id: Pears
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: pears
    - id: metadata
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: metadata
    - id: loop
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: loop
    - id: plums
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: plums
    - id: plums
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: plums
    - id: rows
      forEach:
        - plums: ${["a"]}
        - item: ${["b"]}
        - row: ${["c"]}
        - row: ${["d"]}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${plums}-${item}-${row}
    - id: columns
      forEach:
        - row: ${["a"]}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}
    - id: items2
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: items2
        data:
          trees: ${apple-trees.metadata.name}
