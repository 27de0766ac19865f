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
            spec:
              properties:
                title: {type: string}
                notes: {type: object, additionalProperties: {type: string}}
                tuning: {type: object, x-kubernetes-preserve-unknown-fields: true}
                bare: {type: object}
                routes: {type: array, items: {type: object, properties: {host: {type: string}}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: load
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - type: Selector
              selector:
                matchLabels:
                  - {key: a, valueFromFieldPath: spec.zone}
                  - {key: b, type: Value, value: c, valueFromFieldPath: spec.ignored}
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets: [{name: idle, patches: [{fromFieldPath: spec.idle}]}]
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - fromFieldPath: spec.titel
              - fromFieldPath: spec.title.text
              - fromFieldPath: spec.bare.key
              - fromFieldPath: spec.routes.0
              - fromFieldPath: spec.routes[*].host
              - fromFieldPath: spec.claimRef.name
              - fromFieldPath: spec.compositionRef.name
              - fromFieldPath: metadata.nmae
              - {type: CombineFromComposite, combine: {variables: [{fromFieldPath: "spec.routes[0].port"}]}, toFieldPath: a}
              # These are fine.
              - fromFieldPath: spec.notes[example.org/owner]
              - fromFieldPath: spec.tuning.any.depth
              - fromFieldPath: spec.crossplane.compositionRef.name
              - fromFieldPath: metadata.namespace
              - fromFieldPath: status.conditions[0].type
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $xr := getCompositeResource . }}
            {{ range $xr.spec.routes }}{{ .host }}{{ .path }}{{ end }}
            {{ dig "spec" "size" 1 $xr }}
            {{ $gone := $xr.spec.gone }}{{ $gone.a }}{{ $gone.b }}
            {{ $named := $xr.spec.named }}
            {{ with $xr.spec.claimRef }}{{ .name }}{{ end }}
            {{ define "label" }}{{ .spec.colour }}{{ end }}{{ include "label" $xr }}
            {{ $_ := set $xr.status "own" 1 }}{{ $xr.status.own }}
            {{ .desired.composite.resource.spec.other }}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: shops.example.org}
spec:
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
  resources:
    - patches:
        - fromFieldPath: metadata.namespace
        - fromFieldPath: spec.crossplane.compositionRef
        - fromFieldPath: spec.claimRef.name
---
# A field that another value may supply is only a warning.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: fallbacks}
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
          templates:
            - "{{ $spec := .observed.composite.resource.spec }}{{ ($spec.bare | default (dict \"quoted\" 1)).quoted }}"
            - |
              {{ ($spec.bare | default (fromYaml "parsed: 1")).parsed }}
              {{ ($spec.bare | default .context.other).borrowed }}
              {{ range $spec.routes | default (list (dict "listed" 1)) }}{{ .listed }}{{ end }}
              {{ $own := dict }}{{ $_ := set $own "added" 1 }}{{ ($spec.bare | default $own).added }}
              {{ define "unit" }}{{ .unit }}{{ end }}{{ include "unit" $spec.bare }}{{ include "unit" (dict "unit" "m") }}
              {{ $last := dict }}{{ range $spec.routes }}{{ $last = dict "looped" 1 }}{{ end }}{{ ($spec.bare | default $last).looped }}
              {{ ($spec.bare | default (getResourceCondition "Ready" .observed.composite)).Status }}
              {{ if false }}{{ $spec.retired }}{{ end }}
              {{/* No fallback has these. */}}
              {{ ($spec.bare | default dict).empty }}
              {{ range $spec.routes | default list }}{{ .unlisted }}{{ end }}
              {{ toYaml (dict "copied" $spec.copied) }}
#= error[crossplane-field-undefined] line 40 <zone>: the XR has no field `spec.zone`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= warning[crossplane-field-undefined] line 47 <idle>: the XR has no field `spec.idle`
#=   help: did you mean `title`?
#= error[crossplane-field-undefined] line 52 <titel>: the XR has no field `spec.titel`
#=   help: did you mean `title`?
#= error[crossplane-field-undefined] line 53 <text>: the XR has no field `spec.title.text`
#=   help: `spec.title` is a string
#= error[crossplane-field-undefined] line 54 <key>: the XR has no field `spec.bare.key`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= error[crossplane-field-undefined] line 55 <0>: the XR has no field `spec.routes.0`
#=   help: `spec.routes` is a list
#= error[crossplane-field-undefined] line 56 <[*]>: the XR has no field `spec.routes.*`
#=   help: `[*]` is a wildcard only in `toFieldPath`, and not in a combine patch
#= error[crossplane-field-undefined] line 57 <claimRef>: the XR has no field `spec.claimRef`
#=   help: only an XR with the scope `LegacyCluster` has this field
#= error[crossplane-field-undefined] line 58 <compositionRef>: the XR has no field `spec.compositionRef`
#=   help: with this scope, the field is `spec.crossplane.compositionRef`
#= warning[crossplane-field-undefined] line 59 <nmae>: the XR has no field `metadata.nmae`
#=   help: did you mean `name`?
#= error[crossplane-input-invalid] line 60 <combine>: `input.resources[0].patches[8].combine` is missing the required field `strategy`
#= error[crossplane-field-undefined] line 60 <port>: the XR has no field `spec.routes[0].port`
#=   help: did you mean `host`?
#= warning[crossplane-resource-invalid] line 60 <a>: `ConfigMap` has no field `a`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= warning[crossplane-resource-invalid] line 66 <status>: `ConfigMap` has no field `status`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= note[crossplane-not-checked] line 76 <{{ .host }}{{ .path }}>: this Composition is partly checked, because the type of this document is computed
#= error[crossplane-field-undefined] line 76 <.path>: the XR has no field `spec.routes[*].path`
#=   help: the choices are `host`
#= error[crossplane-field-undefined] line 77 <"size">: the XR has no field `spec.size`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= error[crossplane-field-undefined] line 78 <.gone>: the XR has no field `spec.gone`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= warning[crossplane-field-undefined] line 79 <.named>: the XR has no field `spec.named`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= warning[crossplane-field-undefined] line 80 <.claimRef>: the XR has no field `spec.claimRef`
#=   help: only an XR with the scope `LegacyCluster` has this field
#= error[crossplane-field-undefined] line 81 <.colour>: the XR has no field `spec.colour`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= note[crossplane-not-checked] line 106 <patches:>: this Composition is partly checked, because the type of the resource `resources[0]` is not known
#= error[crossplane-field-undefined] line 107 <namespace>: the XR has no field `metadata.namespace`
#=   help: only an XR with the scope `Namespaced` has a namespace
#= error[crossplane-field-undefined] line 108 <crossplane>: the XR has no field `spec.crossplane`
#=   help: with the scope `LegacyCluster`, Crossplane's fields are directly under `spec`
#= note[crossplane-not-checked] line 126 <{{ ($spec.bare | default (dict \"quoted\" 1)).quoted }}>: this Composition is partly checked, because the type of this document is computed
#= warning[crossplane-field-undefined] line 126 <.quoted>: the XR has no field `spec.bare.quoted`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 128 <.parsed>: the XR has no field `spec.bare.parsed`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 129 <.borrowed>: the XR has no field `spec.bare.borrowed`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 130 <.listed>: the XR has no field `spec.routes[*].listed`
#=   help: the choices are `host`
#= warning[crossplane-field-undefined] line 131 <.added>: the XR has no field `spec.bare.added`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 132 <.unit>: the XR has no field `spec.bare.unit`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 133 <.looped>: the XR has no field `spec.bare.looped`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 134 <.Status>: the XR has no field `spec.bare.Status`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= warning[crossplane-field-undefined] line 135 <.retired>: the XR has no field `spec.retired`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
#= error[crossplane-field-undefined] line 137 <.empty>: the XR has no field `spec.bare.empty`
#=   help: `spec.bare` declares no fields; to store undeclared ones, set `x-kubernetes-preserve-unknown-fields`
#= error[crossplane-field-undefined] line 138 <.unlisted>: the XR has no field `spec.routes[*].unlisted`
#=   help: the choices are `host`
#= error[crossplane-field-undefined] line 139 <.copied>: the XR has no field `spec.copied`
#=   help: the choices are `title`, `notes`, `tuning`, `bare` and `routes`
