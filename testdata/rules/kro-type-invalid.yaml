apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    types:
      Tree:
        graft: Graft
      Graft:
        stock: '[]Tree'
      Row:
        trees: map[string][]Variety
      Variety: string | enum=cox,gala
    spec:
      rows: '[]Row'
      anything: object
      height: float
      width: number
      spare: '[]Rows | minItems=1'
      byYear: map[integer]string
      count: 3
      names: [string]
      nothing:
  resources:
    - id: settings
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
        data:
          all: ${json.marshal(schema.spec)}
#= error[kro-type-invalid] line 13 <Tree>: the type `Tree` contains itself
#= error[kro-type-invalid] line 21 <number>: unknown type `number`
#=   help: the choices are `string`, `integer`, `boolean`, `float`, `object`, `Tree`, `Graft`, `Row` and `Variety`
#= error[kro-type-invalid] line 22 <Rows>: unknown type `Rows`
#=   help: did you mean `Row`?
#= error[kro-type-invalid] line 23 <map[integer]string>: the keys of a map must be of type `string`
#= error[kro-type-invalid] line 24 <3>: a field must be a type or a mapping, but this is an integer
#= error[kro-type-invalid] line 25 <[string]>: a field must be a type or a mapping, but this is a list
#= error[kro-type-invalid] line 26 <>: a field must be a type or a mapping, but this is null
