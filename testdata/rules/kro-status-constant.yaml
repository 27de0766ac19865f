apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    status:
      plain: ripe
      count: 3
      nested:
        literal: ${"ripe"}
        name: shed ${shed.metadata.name} ${"of"}
      keeper: ${schema.metadata.name}
      conditions:
        - '${runtime.newCondition({type: "Ripe", status: "True"})}'
  resources:
    - id: shed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
#= error[kro-status-constant] line 10 <ripe>: this status field does not read the instance or any resource
#=   help: give it an expression that reads `schema` or a resource
#= error[kro-status-constant] line 11 <3>: this status field does not read the instance or any resource
#=   help: give it an expression that reads `schema` or a resource
#= error[kro-status-constant] line 13 <${"ripe"}>: this status field does not read the instance or any resource
#=   help: give it an expression that reads `schema` or a resource
