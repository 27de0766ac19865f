apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    scope: Cluster
    types:
      Row:
        length: string | default=short
    spec:
      keeper: string | default=ada
      rows: '[]Row | default=[]'
      extra: object | default={}
      gate:
        key-code: string | default=none
  resources:
    - id: rows
      forEach:
        - row: ${schema.spec.rows}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row.length}
        data:
          typo: ${schema.spec.keepr}
          tested: ${string(has(schema.spec.gate.colour))}
          variable: ${row.lenght}
          macro: ${schema.spec.rows.map(r, r.width).join(",")}
          scalar: ${schema.spec.keeper.name}
          status: ${schema.status.state}
          noSpec: ${schema.keeper}
          metadata: ${schema.metadata.nmae}
          namespace: ${schema.metadata.namespace}
          fine: ${row.length} ${schema.spec.gate.key__dash__code} ${schema.spec.extra.any.thing} ${schema.metadata.uid}
