apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    types:
      Gate:
        code: string | default=none
        colour: string
    additionalPrinterColumns:
      - {name: Keeper, type: string, jsonPath: .spec.keeper}
    spec:
      ladder: boolean
      pond:
        depth: integer
        width: integer
      fence:
        wood: string | default=oak
        height: integer
      gate: Gate
      well:
        depth: integer | default=9
      dog: string
      keeper: string
      motto: string
    status:
      motto: ${schema.spec.motto}
  resources:
    - id: shed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          wood: ${schema.spec.fence.wood}
          code: ${schema.spec.gate.code}
          whole: ${json.marshal(schema.spec.well)}
          tested: ${string(has(schema.spec.dog))}
#= warning[kro-input-unused] line 12 <colour>: the input `gate.colour` is never read
#= warning[kro-input-unused] line 16 <ladder>: the input `ladder` is never read
#= warning[kro-input-unused] line 17 <pond>: the input `pond` is never read
#= warning[kro-input-unused] line 22 <height>: the input `fence.height` is never read
