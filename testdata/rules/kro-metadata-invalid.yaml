apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: site}
spec:
  schema: {apiVersion: v1alpha1, kind: Site, scope: Cluster}
  resources:
  - {id: page, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {kro.run/a: b}}}}
  - {id: home, template: {apiVersion: v1, kind: Namespace, metadata: {name: a, namespace: b}}}
  # A look-alike that stays quiet.
  - {id: other, template: {apiVersion: example.com/v1, kind: Role, metadata: {name: a, labels: {akro.run/a: b}}}}
#= error[kro-metadata-invalid] line 7 <metadata>: `page` needs a namespace, because the instance is cluster-scoped
#= error[kro-metadata-invalid] line 7 <kro.run/a>: `kro.run/a` has a prefix that kro reserves
#= error[kro-metadata-invalid] line 8 <namespace>: `home` is cluster-scoped, so it cannot have a namespace
#= note[kro-not-checked] line 10 <Role>: this definition is partly checked, because no schema is known for `Role` in `example.com/v1`
