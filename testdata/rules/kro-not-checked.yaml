apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: unknown}
spec:
  schema: {apiVersion: v1, kind: Unknown}
  resources:
    - id: theme
      template: {apiVersion: example.com/v1, kind: Theme, metadata: {name: a}}
    - id: font
      template: {apiVersion: example.com/v1, kind: Font, metadata: {name: a}}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: known}
spec:
  schema: {apiVersion: v1, kind: Known}
  resources:
    - id: web
      template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
    - id: nested
      template: {apiVersion: kro.run/v1, kind: Unknown, metadata: {name: a}}
#= note[kro-not-checked] line 8 <Theme>: this definition is partly checked, because no schema is known for `Theme` in `example.com/v1`
