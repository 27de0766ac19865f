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
            status: {x-kubernetes-preserve-unknown-fields: true, properties: {url: {type: string}}}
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
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: ToCompositeFieldPath, fromFieldPath: status.uri}
              - {type: ToCompositeFieldPath, fromFieldPath: data.a, toFieldPath: metadata.labels.a}
              - {type: ToCompositeFieldPath, fromFieldPath: data.a, toFieldPath: status.url}
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $xr := .observed.composite.resource }}
            apiVersion: {{ $xr.apiVersion }}
            kind: {{ $xr.kind }}
            status:
              url: a
              {{ .context.key }}: b
              {{- if .observed.resources }}
              health:
                ready: true
              {{- else if false }}
              retired: true
              {{- end }}
              {{- if and false .observed.resources }}
              paused: true
              {{- end }}
              {{- $debug := false }}
              {{- with $debug }}
              {{- if $xr.status }}
              trace: true
              {{- end }}
              {{- end }}
              {{- if not $debug }}
              quiet: true
              {{- else }}
              loud: true
              {{- end }}
              {{/* These switches can be on. */}}
              {{- $seen := false }}{{ $state := dict "on" false }}
              {{- range .observed.resources }}
              {{- if $seen }}
              repeated: true
              {{- end }}
              {{- $seen = true }}{{ $_ := set $state "on" true }}
              {{- end }}
              {{- if $state.on }}
              changed: true
              {{- end }}
            ---
            apiVersion: example.org/v1
            kind: Site
            metadata:
              annotations:
                {{ setResourceNameAnnotation "child" }}
            status:
              notOurs: a
#= error[crossplane-write-lost] line 32 <uri>: the XR has no field `status.uri`, so the value is never stored
#=   help: did you mean `url`?
#= warning[crossplane-write-lost] line 33 <metadata.labels.a>: a pipeline changes only the XR's status, so `metadata.labels.a` is never stored
#= error[crossplane-write-lost] line 50 <health>: the XR has no field `status.health`, so the value is never stored
#=   help: the choices are `url` and `conditions`
#= error[crossplane-write-lost] line 65 <quiet>: the XR has no field `status.quiet`, so the value is never stored
#=   help: the choices are `url` and `conditions`
#= error[crossplane-write-lost] line 73 <repeated>: the XR has no field `status.repeated`, so the value is never stored
#=   help: the choices are `url` and `conditions`
#= error[crossplane-write-lost] line 78 <changed>: the XR has no field `status.changed`, so the value is never stored
#=   help: the choices are `url` and `conditions`
#= warning[crossplane-resource-invalid] line 87 <notOurs>: `status` of `Site` has no field `notOurs`
#=   help: the choices are `url` and `conditions`
