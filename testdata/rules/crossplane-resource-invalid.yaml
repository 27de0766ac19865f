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
