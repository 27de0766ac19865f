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
                tier: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: facts}
data: {city: Oslo, limits: {memory: 1Gi}}
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: gold, labels: {tier: gold}}
data: {seats: 9}
---
apiVersion: environmentconfigs.crossplane.io/v1alpha1
kind: EnvironmentConfig
metadata: {name: facts, namespace: web}
data: {local: a}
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
          defaultData: {zone: UTC}
          environmentConfigs:
            - ref: {name: facts}
            - {type: Selector, selector: {matchLabels: [{key: tier, valueFromFieldPath: spec.tier}]}, toFieldPath: plan}
    - step: no-list
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          defaultData: {ignored: a}
    - step: greet
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: Context
            data:
              apiextensions.crossplane.io/environment:
                greeting: hello
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        environment: {patches: [{fromFieldPath: spec.tier, toFieldPath: patched}]}
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: limits.cpu, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: data.city, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: seats, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: local, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: ignored, toFieldPath: data.a}
              # These are fine.
              - {type: FromEnvironmentFieldPath, fromFieldPath: city, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: plan.seats, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: greeting, toFieldPath: data.a}
              - {type: FromEnvironmentFieldPath, fromFieldPath: patched.any, toFieldPath: data.a}
    - step: render
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ $env := index .context "apiextensions.crossplane.io/environment" }}
            {{ $env.citi }}{{ toYaml $env }}{{ $named := $env.town }}
    - {step: custom, functionRef: {name: function-kcl}}
    - step: last
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: after.opaque, toFieldPath: data.a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: other}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: load
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs: [{ref: {name: not-at-hand}}]
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: anything, toFieldPath: data.a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: publisher}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Queue}
  pipeline:
    - step: publish
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: named
            base:
              apiVersion: apiextensions.crossplane.io/v1beta1
              kind: EnvironmentConfig
              metadata: {name: queue}
              data: {zone: north}
            patches: [{fromFieldPath: metadata.name, toFieldPath: data.owner}]
    - step: labelled
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            ---
            apiVersion: environmentconfigs.crossplane.io/v1alpha1
            kind: EnvironmentConfig
            metadata:
              annotations:
                {{ setResourceNameAnnotation "labelled" }}
              labels:
                role: cache
            data:
              host: {{ .observed.composite.resource.metadata.name }}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: reader}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: load
      functionRef: {name: function}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs: [{ref: {name: queue}}]
    - step: render
      functionRef: {name: function}
      requirements:
        requiredResources:
          - requirementName: cache
            apiVersion: environmentconfigs.crossplane.io/v1alpha1
            kind: EnvironmentConfig
            namespace: web
            matchLabels: {role: cache}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $env := index .context "apiextensions.crossplane.io/environment" }}
            {{- $cache := (index .requiredResources.cache.items 0).resource }}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations:
                {{ setResourceNameAnnotation "page" }}
            data:
              published: {{ $env.zone }}.{{ $env.owner }}.{{ $cache.data.host }}
              misspelt: {{ $env.ownr }}.{{ $cache.data.hots }}
#= warning[crossplane-key-missing] line 81 <cpu>: nothing supplies `limits.cpu` to the environment
#=   help: the choices are `memory`
#= warning[crossplane-key-missing] line 82 <data>: nothing supplies `data` to the environment
#=   help: paths into the environment do not start with `data`
#= warning[crossplane-key-missing] line 83 <seats>: nothing supplies `seats` to the environment
#=   help: the choices are `city`, `limits` and `zone`
#= warning[crossplane-key-missing] line 84 <local>: nothing supplies `local` to the environment
#=   help: the choices are `city`, `limits` and `zone`
#= warning[crossplane-key-missing] line 85 <ignored>: nothing supplies `ignored` to the environment
#=   help: the choices are `city`, `limits` and `zone`
#= warning[crossplane-key-missing] line 101 <.citi>: nothing supplies `citi` to the environment
#=   help: did you mean `city`?
#= warning[crossplane-key-missing] line 101 <.town>: nothing supplies `town` to the environment
#=   help: the choices are `city`, `limits` and `zone`
#= note[crossplane-not-checked] line 102 <custom>: this Composition is partly checked, because the function of the step `custom` cannot be analyzed
#= warning[crossplane-xrd-missing] line 142 <Queue>: the XRD of `Queue` in `example.org` is not among the inputs
#=   help: add the XRD to the inputs, so that the XR's fields are checked
#= warning[crossplane-key-missing] line 214 <.ownr>: nothing supplies `ownr` to the environment
#=   help: did you mean `owner`?
#= warning[crossplane-key-missing] line 214 <.hots>: the fetched EnvironmentConfig has no key `hots`
#=   help: did you mean `host`?
