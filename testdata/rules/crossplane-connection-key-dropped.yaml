apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
  group: example.org
  names: {kind: Site, plural: sites}
  connectionSecretKeys: [username, kubeconfig]
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: misspelt}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            connectionDetails:
              - {name: userName, type: FromValue, value: a}
              - {name: kubeconfig, type: FromValue, value: a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: renamed}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            connectionDetails:
              - {name: username, type: FromValue, value: a}
              - {name: value, type: FromValue, value: a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: filtered}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            connectionDetails:
              - {name: username, type: FromValue, value: a}
              - {name: kubeconfig, type: FromValue, value: a}
              - {name: internal, type: FromValue, value: a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: template}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: CompositeConnectionDetails
            data:
              user: YQ==
              kubeconfig: YQ==
#= warning[crossplane-connection-key-dropped] line 31 <userName>: `userName` is dropped, because the XRD does not list that key
#=   help: did you mean `username`?
#= warning[crossplane-connection-key-dropped] line 50 <value>: `value` is dropped, because the XRD does not list that key
#=   help: nothing supplies `kubeconfig`
#= warning[crossplane-connection-key-dropped] line 88 <user>: `user` is dropped, because the XRD does not list that key
#=   help: did you mean `username`?
