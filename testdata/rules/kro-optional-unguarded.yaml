apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    types:
      Row:
        variety: string
        stock: string
    spec:
      name: string | required=true
      keeper: string
      helper: string
      dog: string
      cat: string
      bees: boolean
      tags: map[string]string | default={}
      rows: '[]Row | default=[]'
      gate:
        code: string | required=true
      fence:
        wood: string | default=oak
    status:
      cat: ${schema.spec.cat}
  resources:
    - id: shed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          plain: ${schema.spec.keeper}
          again: ${schema.spec.keeper}
          otherGuard: '${has(schema.spec.keeper) ? schema.spec.helper : ""}'
          wrongArm: '${has(schema.spec.dog) ? "" : schema.spec.dog}'
          parent: ${schema.spec.gate.?code.orValue("")}
          label: ${schema.metadata.labels["team"]}
          certain: ${schema.spec.name} ${schema.spec.fence.wood}
          ternary: '${has(schema.spec.cat) ? schema.spec.cat : ""}'
          negated: ${string(!has(schema.spec.cat) || schema.spec.cat == "")}
          optional: ${schema.spec.?cat.orValue("")} ${schema.metadata.?labels["team"].orValue("")}
          member: '${"soil" in schema.spec.tags ? schema.spec.tags["soil"] : ""}'
    - id: basket
      includeWhen:
        - ${has(schema.spec.cat)}
        - ${schema.spec.cat != ""}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: basket
        data:
          cat: ${schema.spec.cat}
    - id: hive
      includeWhen:
        - ${schema.spec.bees}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: hive
    - id: rows
      forEach:
        - row: ${schema.spec.rows.filter(r, has(r.variety))}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row.variety}
        data:
          variety: ${row.variety}
          stock: ${row.stock}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: single}
spec:
  schema: {apiVersion: v1, kind: Single, spec: {enabled: boolean}}
  resources:
    - id: page
      includeWhen: ["${schema.spec.enabled}"]
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: page}}
#= warning[kro-optional-unguarded] line 36 <keeper>: `schema.spec.keeper`, `schema.spec.helper`, `schema.spec.dog`, `schema.spec.gate`, `schema.metadata.labels`, `schema.spec.bees` and `schema.spec.rows[*].stock` can be absent, and then the instance never becomes ready
#=   help: give the input a default or `required=true`, or guard the read with `has` or `.?`
#= warning[kro-optional-unguarded] line 85 <enabled>: `schema.spec.enabled` can be absent, and then the condition of `page` fails
#=   help: give the input a default or `required=true`, or guard the read with `has` or `.?`
