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
#= error[kro-type-mismatch] line 19 <schema.spec.keeper>: `schema.spec.keeper` is `string`, but a condition must be a boolean
#= error[kro-type-mismatch] line 27 <schema.spec.trees>: `schema.spec.trees` is `int`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 28 <schema.spec.open>: `schema.spec.open` is `bool`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 29 <schema.spec.area>: `schema.spec.area` is `double`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 30 <schema.spec.trees + 1>: `schema.spec.trees + 1` is `int`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 31 <schema.spec.?trees.orValue(0)>: `schema.spec.?trees.orValue(0)` is `int`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 33 <schema.spec.trees>: `schema.spec.trees` is `int`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 35 <schema.spec.trees>: `schema.spec.trees` is `int`, but `data.alone` expects `string`
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 36 <schema.spec.trees>: `schema.spec.trees` is `int`, but `data.added` expects `string`
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 41 <schema.spec.trees>: `schema.spec.trees` is `int`, but `forEach` needs a list
#= error[kro-type-mismatch] line 46 <year>: `year` is `int`, but only a string can be joined to text
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 49 <schema.spec.extra.locked>: `schema.spec.extra.locked` is `dyn`, but a condition must have the static type `bool`, as with `== true`
#= error[kro-type-mismatch] line 56 <schema.spec.?keeper>: `schema.spec.?keeper` is `optional(string)`, but only a string can be joined to text
#=   help: give it a fallback with `orValue`
#= error[kro-type-mismatch] line 57 <3>: `metadata.labels.width` expects a string, but this is an integer
#= error[kro-type-mismatch] line 58 <schema.spec.?extra.orValue({})>: the expression applies `orValue` to unsupported types: `optional(object)` and `map(dyn, dyn)`
#= error[kro-type-mismatch] line 60 <base64.encode(bytes(schema.spec.keeper))>: `base64.encode(bytes(schema.spec.keeper))` is `string`, but `data.code` expects `bytes`
#=   help: for a Secret, put the text under `stringData`
#= error[kro-type-mismatch] line 62 <"%d">: the expression has a format string whose `%d` cannot print `string`
#= error[kro-type-mismatch] line 70 <schema.spec.trees>: `schema.spec.trees` is `int`, but `data.trees` expects `string`
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 70 <schema.spec.trees>: `schema.spec.trees` is `int`, but `metadata.labels.trees` expects `string`
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 71 <schema.spec.open>: `schema.spec.open` is `bool`, but `data.open` expects `string`
#=   help: wrap it in `string()`
#= error[kro-type-mismatch] line 85 <schema.metadata.name>: `schema.metadata.name` is `string`, but `spec.replicas` expects `int`
