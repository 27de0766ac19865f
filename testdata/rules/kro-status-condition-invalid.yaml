apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: kiosk}
spec:
  schema:
    apiVersion: v1alpha1
    kind: Kiosk
    status:
      conditions:
        - "${runtime.newCondition({type: 'Open', status: runtime.condition(schema, 'Ready').status})}"
        - "${sign.data.size() > 0 ? runtime.newCondition({type: 'Lit', status: 'True'}) : runtime.newCondition({type: 'Lit', status: 'False'})}"
        - "${runtime.newCondition({type: 'Open', status: 'True'})}"
        - "${runtime.newCondition({'type': 'Quoted', status: 'True'})}"
        - "${runtime.newCondition({type: 'Silent'})}"
        - "${runtime.newCondition({type: 'Lower', status: 'true'})}"
        - "${runtime.newCondition({type: 'Echo', status: runtime.condition(schema, 'Open').status})}"
        - "${sign.metadata.name}"
  resources:
    - {id: sign, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: sign}}}
#= error[kro-status-condition-invalid] line 12 <'Open'>: an earlier entry already creates the condition `Open`
#= error[kro-status-condition-invalid] line 13 <'type'>: a condition can have only the keys `type`, `status`, `reason` and `message`, without quotes
#= error[kro-status-condition-invalid] line 14 <{type: 'Silent'}>: the condition needs a `status`
#= error[kro-status-condition-invalid] line 15 <'true'>: the status of a condition must be `True`, `False` or `Unknown`
#= error[kro-status-condition-invalid] line 16 <'Open'>: only the conditions `InstanceManaged`, `GraphResolved`, `ResourcesReady` and `Ready` can be read from the instance
#= error[kro-type-mismatch] line 17 <sign.metadata.name>: `sign.metadata.name` is `string`, but it must be a `runtime.newCondition`, or a list of them
