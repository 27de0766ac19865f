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
