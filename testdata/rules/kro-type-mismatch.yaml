apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec:
      keeper: string | default=ada
      trees: integer | default=1
      area: float | default=0.5
      open: boolean | default=true
      years: '[]integer | default=[]'
      extra: object | default={}
  resources:
    - id: shed
      includeWhen:
        - ${schema.spec.keeper}
        - ${schema.spec.open}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          integer: ${schema.spec.trees} trees
          boolean: open=${schema.spec.open}
          float: ${schema.spec.keeper}${schema.spec.area}
          sum: ${schema.spec.trees + 1} trees
          fallback: ${schema.spec.?trees.orValue(0)} trees
          lineBreak: |
            ${schema.spec.trees}
          converted: ${string(schema.spec.trees)} trees
          alone: ${schema.spec.trees}
          added: ${schema.spec.trees}${schema.spec.trees}
          dynamic: ${schema.spec.extra.count} trees
    - id: rows
      forEach:
        - year: ${schema.spec.years}
        - tree: ${schema.spec.trees}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: row-${year}-${string(tree)}
    - id: gate
      includeWhen:
        - ${schema.spec.extra.locked}
        - ${schema.spec.extra.locked == true}
        - ${schema.spec.years.exists(year, year < 2000.5)}
      template:
        apiVersion: v1
        kind: Secret
        metadata:
          name: gate-${schema.spec.?keeper}
          labels: {width: 3}
          annotations: ${schema.spec.?extra.orValue({})}
        data:
          code: ${base64.encode(bytes(schema.spec.keeper))}
        stringData:
          code: ${"%d".format([schema.spec.keeper])}
    # What an alias brings is held to each field that it fills.
    - id: sign
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: sign
          labels: &labels {trees: "${schema.spec.trees}"}
        immutable: &open ${schema.spec.open}
        data: {<<: *labels, open: *open}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: builtin}
spec:
  schema: {apiVersion: v1, kind: BuiltIn}
  resources:
    - id: web
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec: {replicas: "${schema.metadata.name}"}
