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
#= error[kro-metadata-invalid] line 26 <metadata>: `rows` needs a namespace, because the instance is cluster-scoped
#= error[kro-input-undefined] line 29 <keepr>: `schema.spec` has no field `keepr`
#=   help: did you mean `keeper`?
#= error[kro-input-undefined] line 30 <colour>: `schema.spec.gate` has no field `colour`
#=   help: the choices are `key-code`
#= error[kro-input-undefined] line 31 <lenght>: `schema.spec.rows[*]` has no field `lenght`
#=   help: did you mean `length`?
#= error[kro-input-undefined] line 32 <width>: `schema.spec.rows[*]` has no field `width`
#=   help: the choices are `length`
#= error[kro-input-undefined] line 33 <name>: `schema.spec.keeper` is a string, and has no field `name`
#= error[kro-input-undefined] line 34 <status>: `schema` has no field `status`
#=   help: read the resource that the status field comes from
#= error[kro-input-undefined] line 35 <keeper>: `schema` has no field `keeper`
#=   help: did you mean `schema.spec.keeper`?
#= error[kro-input-undefined] line 36 <nmae>: `schema.metadata` has no field `nmae`
#=   help: did you mean `name`?
#= error[kro-input-undefined] line 37 <namespace>: `schema.metadata` has no field `namespace`
#=   help: an instance has no namespace under `scope: Cluster`
