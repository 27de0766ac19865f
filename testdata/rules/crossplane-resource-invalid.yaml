apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: sites.example.org}
spec:
  group: example.org
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              properties:
                url: {type: string}
                seconds: {type: integer}
            status:
              properties:
                failures: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.org}
spec:
  scope: Cluster
  group: example.org
  names: {kind: Probe}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [url]
              properties:
                url: {type: string}
                seconds: {type: integer}
                method: {type: string, enum: [GET, HEAD]}
                ports: {type: array, items: {type: integer}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties: {failures: {type: integer}}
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
          - name: wrong
            base:
              apiVersion: example.org/v1
              kind: Probe
              spec: {url: a, second: 1, method: POST, ports: [http]}
            patches:
              - {fromFieldPath: spec.url, toFieldPath: spec.uri}
              - {type: ToCompositeFieldPath, fromFieldPath: status.failure, toFieldPath: status.failures}
          - name: incomplete
            base: {apiVersion: example.org/v1, kind: Probe, spec: {seconds: 1}}
          - name: stand-in
            base: {apiVersion: example.org/v1, kind: Probe, spec: {seconds: patched, extra: {any: 1}}}
            patches:
              - {fromFieldPath: spec.seconds}
              - {fromFieldPath: spec.url}
          - name: built-in
            base: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: two, newField: 1}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: extended}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: base
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: probe
            base: {apiVersion: example.org/v1, kind: Probe, spec: {seconds: 1}}
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: probe
            patches:
              - {fromFieldPath: spec.url}
              - {fromFieldPath: spec.url, toFieldPath: spec.metod}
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
            ---
            apiVersion: example.org/v1
            kind: Probe
            metadata:
              annotations:
                {{ setResourceNameAnnotation "probe" }}
            spec:
              url: {{ .observed.composite.resource.spec.url }}
              seconds: "{{ .observed.composite.resource.spec.seconds }}"
              methods: GET
              {{- if .observed.composite.resource.spec.url }}
              extra:
              {{- else }}
              ports:
              {{- end }}
                name: doubtful
#= error[crossplane-resource-invalid] line 65 <second>: `spec` of `Probe` has no field `second`
#=   help: did you mean `seconds`?
#= error[crossplane-resource-invalid] line 65 <POST>: `spec.method` of `Probe` does not accept `POST`
#=   help: the choices are `GET` and `HEAD`
#= error[crossplane-resource-invalid] line 65 <http>: `spec.ports[0]` of `Probe` must be an integer, but this is a string
#= error[crossplane-resource-invalid] line 67 <uri>: `spec` of `Probe` has no field `uri`
#=   help: did you mean `url`?
#= warning[crossplane-resource-invalid] line 68 <failure>: `status` of `Probe` has no field `failure`
#=   help: did you mean `failures`?
#= error[crossplane-resource-invalid] line 70 <spec>: `spec` of `Probe` lacks the required field `url`
#= error[crossplane-resource-invalid] line 77 <two>: `spec.replicas` of `Deployment` must be an integer, but this is a string
#=   help: this is the schema of Kubernetes v1.37
#= warning[crossplane-resource-invalid] line 77 <newField>: `spec` of `Deployment` has no field `newField`
#=   help: the choices are `minReadySeconds`, `paused`, `progressDeadlineSeconds`, `replicas`, `revisionHistoryLimit`, `selector`, `strategy` and `template`
#= error[crossplane-resource-invalid] line 102 <metod>: `spec` of `Probe` has no field `metod`
#=   help: did you mean `method`?
#= error[crossplane-resource-invalid] line 126 <"{{ .observed.composite.resource.spec.seconds }}">: `spec.seconds` of `Probe` must be an integer, but this is a string
#= error[crossplane-resource-invalid] line 127 <methods>: `spec` of `Probe` has no field `methods`
#=   help: did you mean `method`?
#= warning[crossplane-resource-invalid] line 133 <name>: `spec.ports` of `Probe` must be a list, but this is an object
