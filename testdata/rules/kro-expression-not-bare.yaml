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
#= error[kro-expression-not-bare] at <ready>: an entry of `status.conditions` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
#= error[kro-expression-not-bare] at <schema.spec.open>: an entry of `includeWhen` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
#= error[kro-expression-not-bare] at <${schema.spec.open} && ${schema.spec.open}>: an entry of `includeWhen` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
#= error[kro-expression-not-bare] at <true>: an entry of `includeWhen` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
#= error[kro-expression-not-bare] at <${schema.spec.open}>: an entry of `includeWhen` must be one expression and nothing else
#=   help: drop the final line break with `|-` or `>-`
#= error[kro-expression-not-bare] at <${shed.metadata.name} != "">: an entry of `readyWhen` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
#= error[kro-expression-not-bare] at <[a, b]>: an entry of `forEach` must be one expression and nothing else
#=   help: put all of it inside one `${...}`
