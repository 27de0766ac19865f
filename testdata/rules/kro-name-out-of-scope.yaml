apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec: {ripe: boolean}
    status: {gone: "${has(shed.data) ? shed.data : omit()}"}
  resources:
    - id: shed
      readyWhen:
        - ${shed.metadata.name != ""}
        - ${schema.metadata.name != ""}
        - ${size(rows) > 0}
        - ${each.metadata.name != ""}
        - ${schema.spec.ripe}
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
#= error[kro-name-out-of-scope] line 10 <"${has(shed.data) ? shed.data : omit()}">: `omit()` can be used only in a template, not in `status`
#= error[kro-name-out-of-scope] line 15 <schema>: `schema` is not visible in `readyWhen` of `shed`
#=   help: only `shed` is visible there
#= error[kro-name-out-of-scope] line 16 <rows>: `rows` is not visible in `readyWhen` of `shed`
#=   help: only `shed` is visible there
#= error[kro-name-out-of-scope] line 17 <each>: `each` is not visible in `readyWhen` of `shed`
#=   help: only `shed` is visible there
#= error[kro-name-out-of-scope] line 18 <schema>: `schema` is not visible in `readyWhen` of `shed`
#=   help: only `shed` is visible there
#= error[kro-name-out-of-scope] line 25 <row>: `row` is not visible in `template` of `shed`
#= error[kro-name-out-of-scope] line 26 <each>: `each` is not visible in `template` of `shed`
#=   help: `each` is available only in `readyWhen` of a resource with `forEach`
#= error[kro-name-out-of-scope] line 27 <runtime>: `runtime` is not visible in `template` of `shed`
#=   help: `runtime` is available only in `status.conditions`
#= error[kro-name-out-of-scope] line 30 <row>: `row` is not visible in `includeWhen` of `rows`
#= error[kro-name-out-of-scope] line 33 <row>: `row` is not visible in `forEach` of `rows`
#= error[kro-name-out-of-scope] line 36 <rows>: `rows` is not visible in `readyWhen` of `rows`
#=   help: only `each` is visible there
