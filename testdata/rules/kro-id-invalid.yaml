apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: apple-trees
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: apple-trees
    - id: Pears
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: pears
    - id: metadata
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: metadata
    - id: loop
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: loop
    - id: plums
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: plums
    - id: plums
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: plums
    - id: rows
      forEach:
        - plums: ${["a"]}
        - item: ${["b"]}
        - row: ${["c"]}
        - row: ${["d"]}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${plums}-${item}-${row}
    - id: columns
      forEach:
        - row: ${["a"]}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}
    - id: items2
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: items2
        data:
          trees: ${apple-trees.metadata.name}
#= error[kro-id-invalid] line 10 <apple-trees>: the id `apple-trees` is malformed
#=   help: start with a lower-case letter, and use only letters and digits
#= error[kro-id-invalid] line 16 <Pears>: the id `Pears` is malformed
#=   help: start with a lower-case letter, and use only letters and digits
#= error[kro-id-invalid] line 22 <metadata>: the id `metadata` is a reserved word
#= error[kro-id-invalid] line 28 <loop>: the id `loop` is a reserved word
#= error[kro-id-invalid] line 40 <plums>: the id `plums` is already in use
#= error[kro-id-invalid] line 48 <plums>: the variable `plums` is already in use
#= error[kro-id-invalid] line 49 <item>: the variable `item` is a reserved word
#= error[kro-id-invalid] line 51 <row>: the variable `row` is already in use
