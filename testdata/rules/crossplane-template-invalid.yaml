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
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: site}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Site}
  pipeline:
    - step: open
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ if .observed }}
    - step: env
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ env "HOME" }}
    - step: fine
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{ now | date "2006" }}{{ randomChoice "a" | toYaml }}
    - step: parts
      functionRef: {name: function}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        delims: {left: "[[", right: "]]"}
        inline:
          templates:
            - "[[ $a := 1 ]] {{"
            - "[[ $a ]] [[ $b ]]"
    - step: patch
      functionRef: {name: function}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: page
            base: {apiVersion: v1, kind: ConfigMap}
            patches:
              - fromFieldPath: spec.other
#= note[crossplane-not-checked] line 26 <open>: this Composition is partly checked, because the step `open` cannot be fully analyzed
#= error[crossplane-template-invalid] line 34 <if>: `if` has no `end`
#= error[crossplane-template-invalid] line 43 <env>: the template calls the unknown function `env`
#= error[crossplane-template-invalid] line 63 <$b>: variable `$b` is not declared
#= error[crossplane-field-undefined] line 73 <other>: the XR has no field `spec.other`
#=   help: the choices are `title`
