apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: shed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          typo: ${barns.metadata.name}
          global: ${globals.region}
          short: ${metadata.name}
          shell: cd ${HOME}
          escapedMacro: ${["a"].map(x, x)[0] + x}
          later: ${barn.metadata.name}
          libraries: ${base64.encode(hash.sha256(random.seededString(4, json.marshal(lists.range(2)))))}
          bound: ${cel.bind(n, "a", n + optional.of(n).value())}
          pairs: '${{"a": "b"}.transformList(k, v, k + v).join(",")}'
          types: ${string(type(1) == int || type(1) == type(2))}
    - id: barn
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: barn
#= error[kro-name-undefined] line 17 <barns>: `barns` is not defined
#=   help: did you mean `barn`?
#= error[kro-name-undefined] line 18 <globals>: `globals` is not defined
#=   help: the choices are `schema`, `shed` and `barn`
#= error[kro-name-undefined] line 19 <metadata>: `metadata` is not defined
#=   help: did you mean `schema.metadata`?
#= error[kro-name-undefined] line 20 <HOME>: `HOME` is not defined
#=   help: if this is a shell variable, write `${"${HOME}"}`
#= error[kro-name-undefined] line 21 <x>: `x` is not defined
#=   help: the choices are `schema`, `shed` and `barn`
#= error[kro-name-undefined] line 26 <int>: `int` is not defined
#=   help: kro does not define type names; compare with a call such as `type("")`
