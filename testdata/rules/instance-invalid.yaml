apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsites.example.org}
spec:
  group: example.org
  names: {kind: XSite, plural: xsites}
  claimNames: {kind: Site, plural: sites}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            type: object
            required: [title, size]
            x-kubernetes-validations: [{rule: self.size < 9, message: it is too large}]
            properties: {title: {type: string}, size: {type: integer, default: 1}}
---
apiVersion: example.org/v1
kind: XSite
metadata: {name: a}
spec: {titel: a, size: "2"}
---
apiVersion: example.org/v1
kind: Site
metadata: {name: b}
spec: {title: b, size: 9}
---
# A look-alike that stays quiet.
apiVersion: example.org/v1
kind: Site
metadata: {name: c}
spec: {title: c, compositionRef: {name: any}, compositeDeletePolicy: Foreground}
#= error[instance-invalid] line 22 <titel>: `spec` has no field `titel`
#=   help: did you mean `title`?
#= error[instance-invalid] line 22 <"2">: `spec.size` must be an integer, but is the string "2"
#= error[instance-invalid] line 27 <spec>: `spec` breaks a rule: it is too large
