apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsites.example.org}
spec:
  group: example.org
  names: {kind: XSite, plural: xsites}
  claimNames: {kind: Site, plural: sites}
  versions:
  - name: v1
    served: true
    referenceable: true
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
sops: {version: 3.9.0}
---
apiVersion: example.org/v1
kind: Site
metadata: {name: $NAME, lables: {tier: web}}
spec: {title: d, crossplane: {}, writeConnectionSecretToRef: {name: d, namespace: web}}
size: 3
---
apiVersion: example.org/v2
kind: Site
metadata: {name: e}
spec: {title: e}
---
apiVersion: example.org/v1
kind: XSite
metadata: {}
status: {observed: true}
#= error[instance-invalid] line 24 <titel>: `spec` has no field `titel`
#=   help: did you mean `title`?
#= error[instance-invalid] line 24 <"2">: `spec.size` must be an integer, but is the string "2"
#= error[instance-invalid] line 29 <spec>: `spec` fails a validation rule: it is too large
#= warning[instance-invalid] line 40 <$NAME>: `metadata.name` must be a name of lower-case letters, digits, `-` and `.`, with a letter or digit at both ends of each part, but is "$NAME"
#= error[instance-invalid] line 40 <lables>: `metadata` has no field `lables`
#=   help: did you mean `labels`?
#= error[instance-invalid] line 41 <crossplane>: `spec` has no field `crossplane`
#=   help: the choices are `compositeDeletePolicy`, `compositionRef`, `compositionRevisionRef`, `compositionRevisionSelector`, `compositionSelector`, `compositionUpdatePolicy`, `publishConnectionDetailsTo`, `resourceRef`, `size`, `title` and `writeConnectionSecretToRef`
#= error[instance-invalid] line 41 <namespace>: `spec.writeConnectionSecretToRef` has no field `namespace`
#=   help: did you mean `name`?
#= error[instance-invalid] line 42 <size>: the object has no field `size`
#=   help: the choices are `apiVersion`, `kind`, `metadata`, `spec` and `status`
#= warning[instance-invalid] line 44 <example.org/v2>: this object is not checked, because `Site` is served only as `v1`
