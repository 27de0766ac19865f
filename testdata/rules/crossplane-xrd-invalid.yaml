apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsites.example.org}
spec:
  group: example.org
  names: {kind: XSite, plural: xsites}
  claimName: {kind: Site, plural: sites}
  laterFeature: true
  versions:
    - name: v1
      served: "yes"
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "self.metadata.name != ''"}]
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: self.replicas == "1"
                - rule: has(self.compositionRef) || self.replicas > 0
                - {rule: "!oldSelf.hasValue() || oldSelf.value().replicas <= self.replicas", optionalOldSelf: true}
              properties:
                replicas: {type: integer}
                hosts:
                  type: array
                  items: {type: string, x-kubernetes-validations: [{rule: "self.size( > 0"}, {rule: "self != ''"}]}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: shop.example.org}
spec:
  group: example.org
  names: {kind: Shop, plural: shops}
  connectionSecretKeys: [token]
  versions:
    - name: v1
      served: true
      referenceable: false
      schema:
        openAPIV3Schema:
          properties:
            parameters: {type: object}
            spec:
              requird: [size]
              anyOf: [{required: [size]}]
              properties:
                size: {type: integer, minimum: 1, default: 0}
                title: {type: string, required: true}
                tags: {type: array, items: {type: string}, uniqueItems: true}
                tills:
                  type: array
                  items: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                port: {x-kubernetes-int-or-string: true, default: 1.5}
                # Look-alikes that stay quiet.
                town: {Type: string, nullable: true, example: 3}
                ratio: {type: number, minimum: 0.5}
    - {name: v2, served: true, referenceable: false}
    - {name: v3, served: true, referenceable: false, schema: "${SCHEMA}"}
    - name: v4
      served: true
      referenceable: false
      schema:
        openAPIV3Schema:
          x-kubernetes-validations: [{rule: self.spec.size > 1}]
          properties: ${PROPERTIES}
#= error[crossplane-xrd-invalid] line 7 <claimName>: `spec` has no field `claimName`
#=   help: did you mean `claimNames`?
#= warning[crossplane-xrd-invalid] line 8 <laterFeature>: `spec` has no field `laterFeature`
#= error[crossplane-xrd-invalid] line 11 <"yes">: `spec.versions[0].served` must be a boolean, but is the string "yes"
#= error[crossplane-xrd-invalid] line 21 <self.replicas == "1">: the rule applies `==` to unsupported types: `int` and `string`
#= error[crossplane-xrd-invalid] line 28 <"self.size( > 0">: the rule does not parse: expected a value, but found `>`
#= error[crossplane-xrd-invalid] line 32 <shop.example.org>: the name must be `shops.example.org`, from `names.plural` and `group`
#= error[crossplane-xrd-invalid] line 36 <connectionSecretKeys>: `connectionSecretKeys` is only for the scope `LegacyCluster`
#= error[crossplane-xrd-invalid] line 37 <versions>: exactly one version must be `referenceable`, but 0 are
#= warning[crossplane-xrd-invalid] line 44 <parameters>: `parameters` has no effect, because Crossplane drops it from the top of the schema
#=   help: put it under `spec` or `status`
#= warning[crossplane-xrd-invalid] line 46 <requird>: `requird` has no effect in a CRD's schema (did you mean `required`?)
#= warning[crossplane-xrd-invalid] line 47 <anyOf>: `anyOf` has no effect, because Crossplane drops it from `spec` itself
#=   help: write a CEL rule instead
#= error[crossplane-xrd-invalid] line 49 <0>: the default must be at least 1, but is 0
#= error[crossplane-xrd-invalid] line 50 <true>: `required` must be a list of names, but is a boolean
#= error[crossplane-xrd-invalid] line 51 <uniqueItems>: `uniqueItems` is not allowed in a CRD; use `x-kubernetes-list-type: set`
#= error[crossplane-xrd-invalid] line 54 <self == oldSelf>: the rule reads `oldSelf`, which is not available for the items of a list
#= warning[crossplane-xrd-invalid] line 55 <1.5>: the default must be an integer or a string, but is the number 1.5
#= warning[crossplane-xrd-invalid] line 59 <name>: this version has no schema, so Crossplane cannot generate a CRD
#= note[crossplane-xrd-invalid] line 60 <name>: this version is not checked, because its schema is a placeholder
