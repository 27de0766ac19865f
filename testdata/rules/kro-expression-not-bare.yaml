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
#= error[kro-expression-not-bare] line 13 <ready>: an entry of `status.conditions` must be exactly one expression
#=   help: put the whole value inside one `${...}`
#= error[kro-expression-not-bare] line 17 <schema.spec.open>: an entry of `includeWhen` must be exactly one expression
#=   help: put the whole value inside one `${...}`
#= error[kro-expression-not-bare] line 18 <${schema.spec.open} && ${schema.spec.open}>: an entry of `includeWhen` must be exactly one expression
#=   help: put the whole value inside one `${...}`
#= error[kro-expression-not-bare] line 19 <true>: an entry of `includeWhen` must be exactly one expression
#=   help: put the whole value inside one `${...}`
#= error[kro-expression-not-bare] line 21 <${schema.spec.open}>: an entry of `includeWhen` must be exactly one expression
#=   help: remove the final line break by using `|-` or `>-`
#= error[kro-expression-not-bare] line 26 <${shed.metadata.name} != "">: an entry of `readyWhen` must be exactly one expression
#=   help: put the whole value inside one `${...}`
#= error[kro-expression-not-bare] line 34 <[a, b]>: an entry of `forEach` must be exactly one expression
#=   help: put the whole value inside one `${...}`
