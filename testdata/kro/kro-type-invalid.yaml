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
