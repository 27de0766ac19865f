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
#= error[kro-marker-invalid] line 10 <requierd>: unknown marker `requierd`
#=   help: did you mean `required`?
#= error[kro-marker-invalid] line 11 <words>: `words` is not of the form `key=value`
#=   help: write `TYPE | key=value key="two words"`, with one `|` and no space after `=`
#= error[kro-marker-invalid] line 12 <default= cox>: unexpected whitespace after `default=`
#=   help: write `TYPE | key=value key="two words"`, with one `|` and no space after `=`
#= error[kro-marker-invalid] line 13 <| default=cox>: `|` is not of the form `key=value`
#=   help: write `TYPE | key=value key="two words"`, with one `|` and no space after `=`
#= error[kro-marker-invalid] line 14 <required>: `required` is not of the form `key=value`
#=   help: write `TYPE | key=value key="two words"`, with one `|` and no space after `=`
#= error[kro-marker-invalid] line 15 <description="no end>: a quote in this marker is not closed
#=   help: write `TYPE | key=value key="two words"`, with one `|` and no space after `=`
#= error[kro-marker-invalid] line 16 <required=yes>: `required` must be `true` or `false`, but is `yes`
#= error[kro-marker-invalid] line 17 <default=1.5>: `default` must be an integer, but is `1.5`
#= error[kro-marker-invalid] line 18 <default=[cox]>: `default` must be JSON, but is `[cox]`
#= error[kro-marker-invalid] line 19 <minLength=1>: `minLength` applies only to strings
#= error[kro-marker-invalid] line 20 <enum=cox,,gala>: `enum` has an empty value
#= error[kro-marker-invalid] line 21 <pattern="(cox">: `pattern` is not a valid regular expression: a `(` is not closed
#= error[kro-marker-invalid] line 22 <validation="self ==">: `validation` does not parse: expected a value, but found the end
#= error[kro-marker-invalid] line 23 <listMapKey=name>: `listMapKey` needs `listType=map`
#= error[kro-marker-invalid] line 24 <default=0>: the default must be at least 1, but is 0
