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
#= error[crossplane-xrd-invalid] line 7 <claimName>: `spec` has no field `claimName`
#=   help: did you mean `claimNames`?
#= warning[crossplane-xrd-invalid] line 8 <laterFeature>: `spec` has no field `laterFeature`
#= error[crossplane-xrd-invalid] line 11 <"yes">: `spec.versions[0].served` must be a boolean, but is the string "yes"
#= error[crossplane-xrd-invalid] line 21 <self.replicas == "1">: the rule applies `==` to `int` and `string`, which it does not take
#= error[crossplane-xrd-invalid] line 28 <"self.size( > 0">: the rule does not parse: expected a value, but found `>`
