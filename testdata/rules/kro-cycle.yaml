apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: seed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: seed
        data:
          from: ${fruit.metadata.name}
    - id: tree
      forEach:
        - name: ${[seed.metadata.name]}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${name}
    - id: fruit
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: fruit
        data:
          from: '${true ? "market" : tree[0].metadata.name}'
    - id: mirror
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: mirror
        data:
          name: ${mirror.metadata.name}
    - id: basket
      readyWhen:
        - ${basket.metadata.name != ""}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: basket
        data:
          of: ${fruit.metadata.name}
          shadowed: ${["a"].map(basket, basket)[0]}
#= error[kro-cycle] line 17 <fruit.metadata.name>: `seed`, `fruit` and `tree` depend on each other in a cycle
#= error[kro-cycle] line 41 <mirror.metadata.name>: `mirror` reads itself outside `readyWhen`
