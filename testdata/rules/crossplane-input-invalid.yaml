apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  mode: Pipeline
  pipeline:
  - step: patches
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - base: {apiVersion: v1, kind: ConfigMap}
        readinessCheck: []
        connectionDetails: [{name: a, type: FromValue}]
        patches:
        - {fromFieldPath: spec.a, policy: {mergeOptions: {}}, transforms: [{type: Math}, {type: math, math: {multiply: 2}}]}
  - step: text
    functionref: {name: function-go-templating}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      source: Inline
      inline:
        template: |
          apiVersion: v1
          kind: Secret
          metadata:
            name: a-{{ .observed.composite.metadata.name }}
          ---
          apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
          kind: Contexts
          ---
          apiVersion: v1
          kind: ConfigMap
          metadata:
            annotations:
              {{ setResourceNameAnnotation "a" }}
              gotemplating.fn.crossplane.io/ready: True
              example.org/port: "80"
          data:
            state: {{ (.observed.absent | getResourceCondition "Ready").Status }}
          ---
          apiVersion: v1
          kind: ConfigMap
          metadata:
            annotations:
              {{ setResourceNameAnnotation "b" }}
              gotemplating.fn.crossplane.io/ready: "true"
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: other}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
  - step: load
    functionRef: {name: function-environment-configs}
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      metadata: {creationTimestamp: null}
      spec:
        environmentConfigs:
        - {selector: {}}
        - {type: Selecter}
        - {type: Selector, selector: {mode: Many, matchLabels: [{type: Value, key: a}]}}
  - step: patch
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: baseless
      - name: page
        base: {apiVersion: v1, kind: ConfigMap}
        patches:
        - fromFieldPath: spec.a
          transforms:
          - {type: string, string: {type: Regexp, regexp: {match: "("}}}
          # Only the block of its own type is validated.
          - {type: map, map: {a: null}, string: {fmt: "%s"}}
      - name: page
  - step: text
    functionRef: {name: function-go-templating}
    input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {}}
  - step: folder-of-the-function
    functionRef: {name: function-go-templating}
    input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: instructions}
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
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: ClaimConditions
            conditions:
              - type: Ready
                status: "True"
              - type: Painted
                status: True
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: Context
            context:
              a: b
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: ExtraResources
            requirements:
              keys:
                apiVersion: v1
                kind: Secret
                matchName: keys
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
            kind: ExtraResources
            requirements:
              keys:
                apiVersion: v1
                kind: Secret
                matchName: keys
            ---
            apiVersion: meta.gotemplating.fn.crossplane.io/v1
            kind: Context
            data:
              title: {{ .spec.title }}
#= warning[crossplane-xrd-missing] line 5 <Site>: the XRD of `Site` in `example.org` is not among the inputs
#=   help: add the XRD to the inputs, so that the XR's fields are checked
#= error[crossplane-input-invalid] line 14 <base>: `input.resources[0]` is missing the required field `name`
#= error[crossplane-input-invalid] line 15 <readinessCheck>: `input.resources[0]` has no field `readinessCheck`
#=   help: did you mean `readinessChecks`?
#= error[crossplane-input-invalid] line 16 <name>: `input.resources[0].connectionDetails[0]` needs `value`, because its `type` is `FromValue`
#= warning[crossplane-resource-invalid] line 18 <spec>: `ConfigMap` has no field `spec`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= error[crossplane-input-invalid] line 18 <mergeOptions>: `input.resources[0].patches[0].policy` has no field `mergeOptions`
#=   help: `mergeOptions` is for Resources mode; use a policy such as `toFieldPath: MergeObjects`
#= error[crossplane-input-invalid] line 18 <Math>: `input.resources[0].patches[0].transforms[0].type` must be one of "convert", "map", "match", "math" and "string", but is "Math"
#=   help: did you mean `math`?
#= error[crossplane-input-invalid] line 18 <math>: `input.resources[0].patches[0].transforms[1].math` is missing the required field `type`
#= error[crossplane-pipeline-invalid] line 20 <functionref>: `spec.pipeline[1]` has no field `functionref`
#=   help: did you mean `functionRef`?
#= error[crossplane-input-invalid] line 28 <Secret>: this composed resource has no name
#=   help: add `{{ setResourceNameAnnotation "NAME" }}` to its annotations
#= error[crossplane-input-invalid] line 30 <.metadata>: a RunFunctionRequest has no field `observed.composite.metadata`
#=   help: the choices are `resource`, `connectionDetails` and `ready`
#= error[crossplane-input-invalid] line 33 <Contexts>: unknown kind `Contexts` in `meta.gotemplating.fn.crossplane.io`
#= error[crossplane-input-invalid] line 40 <True>: an annotation must be a string, but without quotes this is a boolean
#= warning[crossplane-input-invalid] line 43 <.absent>: a RunFunctionRequest has no field `observed.absent`
#=   help: the choices are `composite` and `resources`
#= error[crossplane-input-invalid] line 50 <"true">: this annotation must be `"True"`, `"False"` or `Unspecified`
#= warning[crossplane-xrd-missing] line 56 <Site>: the XRD of `Site` in `example.org` is not among the inputs
#=   help: add the XRD to the inputs, so that the XR's fields are checked
#= error[crossplane-input-invalid] line 66 <selector>: `input.spec.environmentConfigs[0]` needs `ref`, because its `type` is `Reference`
#= warning[crossplane-input-invalid] line 67 <Selecter>: `input.spec.environmentConfigs[1].type` must be one of "Reference" and "Selector", but is "Selecter"
#=   help: did you mean `Selector`?
#= error[crossplane-input-invalid] line 68 <Many>: `input.spec.environmentConfigs[2].selector.mode` must be one of "Single" and "Multiple", but is "Many"
#= error[crossplane-input-invalid] line 68 <type>: `input.spec.environmentConfigs[2].selector.matchLabels[0]` needs `value`, because its `type` is `Value`
#= error[crossplane-input-invalid] line 75 <baseless>: this resource has no `base`, and no earlier step composes it
#= warning[crossplane-resource-invalid] line 79 <spec>: `ConfigMap` has no field `spec`
#=   help: the choices are `apiVersion`, `binaryData`, `data`, `immutable`, `kind` and `metadata`
#= error[crossplane-input-invalid] line 81 <"(">: `input.resources[1].patches[0].transforms[0].string.regexp.match` is not a valid regular expression: a `(` is not closed
#= note[crossplane-not-checked] line 85 <text>: this Composition is partly checked, because the step `text` cannot be fully analyzed
#= error[crossplane-input-invalid] line 87 <inline>: `input.inline` fails a validation rule: it needs `template` or `templates`
#= warning[crossplane-xrd-missing] line 96 <Site>: the XRD of `Site` in `example.org` is not among the inputs
#=   help: add the XRD to the inputs, so that the XR's fields are checked
#= error[crossplane-input-invalid] line 110 <Ready>: Crossplane reserves the condition `Ready`, so the step fails
#= error[crossplane-input-invalid] line 113 <True>: `conditions[*].status` of `ClaimConditions` must be a string, but this is a boolean
#= error[crossplane-input-invalid] line 116 <Context>: `Context` lacks the required field `data`
#= error[crossplane-input-invalid] line 131 <keys>: an earlier `ExtraResources` already has the requirement `keys`, so the step fails
#= error[crossplane-input-invalid] line 136 <meta.gotemplating.fn.crossplane.io/v1>: the only version of `meta.gotemplating.fn.crossplane.io` is `v1alpha1`
#= error[crossplane-input-invalid] line 139 <.spec>: a RunFunctionRequest has no field `spec`
#=   help: the XR's field is `.observed.composite.resource.spec`
