apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec:
      misspelt: string | requierd=true
      unquoted: string | default=two words
      spaced: string | default= cox
      twoBars: string | required=true | default=cox
      bare: string | required
      unclosed: string | description="no end
      notBoolean: string | required=yes
      notInteger: integer | default=1.5
      notJson: '[]string | default=[cox]'
      wrongType: integer | minLength=1
      emptyChoice: string | enum=cox,,gala
      badPattern: string | pattern="(cox"
      badRule: string | validation="self =="
      keyed: '[]object | listMapKey=name'
      tooSmall: integer | default=0 minimum=1
      quoted: string | default="two words" description="a \"b\" | c=d"
      alternatives: string | pattern=^(cox|gala)$ immutable=true
      json: 'map[string][]integer | default={"a b": [1, 2]}'
      choices: integer | enum="1, 2" default=2 validation="self > 0"
      set: '[]string | uniqueItems=true listType=set maxItems=3'
  resources:
    - id: settings
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
        data:
          all: ${json.marshal(schema.spec)}
