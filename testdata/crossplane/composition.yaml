# A Composition whose input function-patch-and-transform accepts. scripts/differential/crossplane.py edits one field at a time.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: bakery}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Bakery}
  mode: Pipeline
  pipeline:
    - step: ovens
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        metadata: {name: ovens}
        environment:
          patches:
            - {type: FromCompositeFieldPath, fromFieldPath: spec.town, toFieldPath: town}
        patchSets:
          - name: labels
            patches:
              - {fromFieldPath: metadata.labels, policy: {fromFieldPath: Optional, toFieldPath: MergeObjects}}
        writeConnectionSecretToRef: {name: keys, namespace: shop}
        resources:
          - name: oven
            base: {apiVersion: example.org/v1, kind: Oven, spec: {fuel: wood}}
            connectionDetails:
              - {name: a, type: FromValue, value: b}
              - {name: c, type: FromFieldPath, fromFieldPath: status.address}
              - {name: d, type: FromConnectionSecretKey, fromConnectionSecretKey: code}
            readinessChecks:
              - {type: None}
              - {type: NonEmpty, fieldPath: status.address}
              - {type: MatchString, fieldPath: status.state, matchString: hot}
              - {type: MatchInteger, fieldPath: status.degrees, matchInteger: 230}
              - {type: MatchCondition, matchCondition: {type: Ready, status: "True"}}
            patches:
              - {type: PatchSet, patchSetName: labels}
              - type: CombineFromComposite
                combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.town}]}
                toFieldPath: spec.title
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: spec.size
                transforms:
                  - {type: math, math: {type: Multiply, multiply: 2}}
                  - {type: math, math: {type: ClampMin, clampMin: 1}}
                  - {type: convert, convert: {toType: string, format: none}}
                  - {type: map, map: {small: s}}
                  - type: match
                    match:
                      patterns: [{literal: s, result: a}, {type: regexp, regexp: "^l", result: b}]
                      fallbackTo: Value
                      fallbackValue: c
                  - {type: string, string: {type: Format, fmt: "%s!"}}
                  - {type: string, string: {type: Convert, convert: ToUpper}}
                  - {type: string, string: {type: TrimPrefix, trim: a}}
                  - {type: string, string: {type: Regexp, regexp: {match: "(.+)", group: 1}}}
                  - {type: string, string: {type: Replace, replace: {search: a, replace: b}}}
                  - {type: string, string: {type: Join, join: {separator: ","}}}
