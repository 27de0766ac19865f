apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec:
      open: boolean | default=true
    status:
      conditions:
        - ready
  resources:
    - id: shed
      includeWhen:
        - schema.spec.open
        - ${schema.spec.open} && ${schema.spec.open}
        - true
        - |
          ${schema.spec.open}
        - >-
          ${schema.spec.open
          && true}
      readyWhen:
        - ${shed.metadata.name} != ""
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
    - id: rows
      forEach:
        - row: [a, b]
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}
