apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: site
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  mode: Pipeline
  pipeline:
    - step: load
      functionRef: {name: function-environment-configs}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - ref: {name: platform}
    - step: workload
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: server
            base:
              apiVersion: apps/v1
              kind: Deployment
              spec:
                selector: {matchLabels: {app: site}}
                template:
                  metadata: {labels: {app: site}}
                  spec:
                    containers:
                      - name: web
                        env: [{name: ADMIN_TOKEN}]
            patches:
              - fromFieldPath: spec.replicas
              - fromFieldPath: spec.adminToken
                toFieldPath: spec.template.spec.containers[0].env[0].value
              - type: FromEnvironmentFieldPath
                fromFieldPath: image
                toFieldPath: spec.template.spec.containers[0].image
              - type: ToCompositeFieldPath
                fromFieldPath: status.readyReplicas
    - step: page
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $xr := getCompositeResource . }}
            {{- $env := index .context "apiextensions.crossplane.io/environment" }}
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "page" }}
            data:
              title: {{ $xr.spec.title | quote }}
              host: {{ $xr.metadata.name }}.{{ $env.domain }}
    - step: ready
      functionRef: {name: function-auto-ready}
