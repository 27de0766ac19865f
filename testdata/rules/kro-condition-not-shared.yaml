apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec:
      cider: boolean | default=false
      trees: integer | default=1
    status:
      press: ${press.metadata.name}
  resources:
    - id: press
      includeWhen:
        - ${schema.spec.cider && schema.spec.trees > 9}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: press
    - id: cellar
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: cellar
        data:
          press: ${press.metadata.name}
    - id: bottles
      includeWhen:
        - ${schema.spec.cider}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: bottles
        data:
          press: ${press.metadata.name}
    - id: barrels
      includeWhen:
        - ${schema.spec.trees>9}
        - ${schema.spec.cider == true}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: barrels
        data:
          press: ${press.metadata.name}
    - id: labels
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: labels
        data:
          cellar: ${cellar.metadata.name}
    - id: stall
      includeWhen:
        - ${schema.spec.cider || schema.spec.trees > 99}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: stall
    - id: sign
      includeWhen:
        - ${schema.spec.cider}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: sign
        data:
          stall: ${stall.metadata.name}
#= warning[kro-condition-not-shared] line 30 <press.metadata.name>: `cellar` reads `press`, so it is skipped whenever `press` is
#=   help: repeat the condition on `cellar`, or do not read `press`
#= warning[kro-condition-not-shared] line 40 <press.metadata.name>: `bottles` reads `press`, so it is skipped whenever `press` is
#=   help: repeat the condition on `bottles`, or do not read `press`
