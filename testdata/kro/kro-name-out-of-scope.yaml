apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: shed
      readyWhen:
        - ${shed.metadata.name != ""}
        - ${schema.metadata.name != ""}
        - ${size(rows) > 0}
        - ${each.metadata.name != ""}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          row: ${row}
          item: ${each.metadata.name}
          condition: ${runtime.condition(schema, "Ready").status}
    - id: rows
      includeWhen:
        - ${row != ""}
      forEach:
        - row: ${["a"]}
        - tree: ${[row]}
      readyWhen:
        - ${each.metadata.name != ""}
        - ${size(rows) > 0}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}-${tree}
