apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            status: {properties: {url: {type: string}}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: regions.example.org}
spec:
  scope: Cluster
  group: example.org
  names: {kind: Region, plural: regions}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            status: {properties: {url: {type: string}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - {name: a, base: {apiVersion: v1, kind: Namespace}}
          - {name: b, base: {apiVersion: example.org/v1, kind: Region}}
          - {name: c, base: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig}}
          - {name: d, base: {apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig}}
          - {name: e, base: {apiVersion: other.example.org/v1, kind: ClusterRole}}
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: storage.k8s.io/v1
            kind: StorageClass
            ---
            apiVersion: kubernetes.m.crossplane.io/v1alpha1
            kind: Object
            spec:
              forProvider:
                manifest:
                  apiVersion: v1
                  kind: Namespace
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: {{ if .context.wide }}Cluster{{ end }}Role
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: region}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Region}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources: [{name: a, base: {apiVersion: v1, kind: Namespace}}]
#= error[crossplane-kind-cluster-scoped] line 45 <Namespace>: a namespaced XR cannot compose the cluster-scoped kind `Namespace`
#= error[crossplane-kind-cluster-scoped] line 46 <Region>: a namespaced XR cannot compose the cluster-scoped kind `Region`
#= error[crossplane-kind-cluster-scoped] line 47 <EnvironmentConfig>: a namespaced XR cannot compose the cluster-scoped kind `EnvironmentConfig`
#= error[crossplane-input-invalid] line 59 <StorageClass>: this composed resource has no name
#=   help: add `{{ setResourceNameAnnotation "NAME" }}` to its annotations
#= error[crossplane-kind-cluster-scoped] line 59 <StorageClass>: a namespaced XR cannot compose the cluster-scoped kind `StorageClass`
#= error[crossplane-input-invalid] line 62 <Object>: this composed resource has no name
#=   help: add `{{ setResourceNameAnnotation "NAME" }}` to its annotations
#= note[crossplane-not-checked] line 69 <apiVersion>: this Composition is partly checked, because the type of this document is computed
