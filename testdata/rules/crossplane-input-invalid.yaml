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
