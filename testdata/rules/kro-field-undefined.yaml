apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: pumps
      forEach:
        - row: ${["a"]}
      readyWhen:
        - ${each.status.running}
        - ${each.status.ready}
      template:
        apiVersion: example.com/v1
        kind: Pump
        metadata:
          name: ${row}
        spec:
          rate: slow
          rates: fast
          vendor: {any: thing}
    - id: well
      externalRef:
        apiVersion: kro.run/v1alpha1
        kind: Well
        metadata: {name: well}
    - id: other
      externalRef:
        apiVersion: example.com/v2
        kind: Pump
        metadata: {name: other}
    - id: sheds
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {selector: {}}
    - id: report
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: report
        data:
          item: ${pumps[0].spec.speed}
          list: ${pumps.spec.rate}
          selected: ${sheds.metadata.name}
          definition: ${well.spec.width}
          fine: ${pumps.map(p, p.spec.vendor.name + p.metadata.name).join(",")} ${well.spec.depth} ${well.status.state}
          unknown: ${other.spec.anything} ${sheds[0].data.anything}
          builtIn: ${sheds[0].spec.size} ${other.metadata.nmae}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: well
spec:
  schema:
    apiVersion: v1alpha1
    kind: Well
    spec:
      depth: string | default=deep
  resources:
    - id: shaft
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shaft
        data:
          depth: ${schema.spec.depth}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pumps.example.com
spec:
  group: example.com
  names: {kind: Pump, plural: pumps}
  versions:
    - name: v1
      required: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                rate: {type: string}
                vendor: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                running: {type: boolean}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: builtin}
spec:
  schema: {apiVersion: v1, kind: BuiltIn}
  resources:
    - id: web
      readyWhen: ["${web.status.readyReplica > 0}"]
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec: {fieldOfNewerRelease: true}
#= error[kro-field-undefined] line 15 <ready>: `each.status` has no field `ready`
#=   help: the choices are `running`
#= error[kro-field-undefined] line 23 <rates>: `pumps.spec` has no field `rates`
#=   help: did you mean `rate`?
#= note[kro-not-checked] line 33 <Pump>: this definition is partly checked, because no schema is known for `Pump` in `example.com/v2`
#= error[kro-field-undefined] line 47 <speed>: `pumps[0].spec` has no field `speed`
#=   help: the choices are `rate` and `vendor`
#= error[kro-field-undefined] line 48 <spec>: `pumps` is a list, and has no field `spec`
#=   help: read one item with `[0]`, or all items with `map`
#= error[kro-field-undefined] line 49 <metadata>: `sheds` is a list, and has no field `metadata`
#=   help: read one item with `[0]`, or all items with `map`
#= error[kro-field-undefined] line 50 <width>: `well.spec` has no field `width`
#=   help: the choices are `depth`
#= error[kro-field-undefined] line 53 <spec>: `sheds[0]` has no field `spec`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= error[kro-field-undefined] line 53 <nmae>: `other.metadata` has no field `nmae`
#=   help: did you mean `name`?
#= error[kro-field-undefined] line 106 <readyReplica>: `web.status` has no field `readyReplica`
#=   help: did you mean `readyReplicas`?
#= warning[kro-field-undefined] line 111 <fieldOfNewerRelease>: `web.spec` has no field `fieldOfNewerRelease`
#=   help: the choices are `minReadySeconds`, `paused`, `progressDeadlineSeconds`, `replicas`, `revisionHistoryLimit`, `selector`, `strategy` and `template`
