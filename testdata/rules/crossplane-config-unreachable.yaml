apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
  scope: Cluster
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
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: load
      functionRef: {name: function}
      requirements:
        requiredResources:
          - {apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig, name: required}
          - {apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig, name: b, namespace: web}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - {apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig, ref: {name: lost}}
            - {apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig, ref: {name: a}, namespace: web}
            - {ref: {name: cluster-wide}}
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: ExtraResources
            requirements:
              lost:
                apiVersion: environmentconfigs.crossplane.io/v1alpha1
                kind: EnvironmentConfig
                matchName: c
              found:
                apiVersion: environmentconfigs.crossplane.io/v1alpha1
                kind: EnvironmentConfig
                matchName: c
                namespace: web
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: shops.example.org}
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Shop, plural: shops}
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
metadata: {name: shop}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Shop}
  pipeline:
    - step: load
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs: [{apiVersion: environmentconfigs.crossplane.io/v1alpha1, kind: EnvironmentConfig, ref: {name: own}}]
#= error[crossplane-config-unreachable] line 27 <required>: a cluster-scoped XR has no namespace in which to find this EnvironmentConfig
#=   help: use the cluster-scoped kind, or specify a namespace
#= error[crossplane-config-unreachable] line 34 <environmentconfigs.crossplane.io/v1alpha1>: a cluster-scoped XR has no namespace in which to find this EnvironmentConfig
#=   help: use the cluster-scoped kind, or specify a namespace
#= error[crossplane-config-unreachable] line 51 <matchName>: a cluster-scoped XR has no namespace in which to find this EnvironmentConfig
#=   help: use the cluster-scoped kind, or specify a namespace
