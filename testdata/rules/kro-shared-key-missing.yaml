apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: climate
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: climate, namespace: shared}
    - id: nearby
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: climate}
    - id: elsewhere
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: climate, namespace: abroad}
    - id: shed
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: shed
        data:
          typo: ${climate.data.rainfal}
          indexed: ${climate.data["last-frost"]}
          anyNamespace: ${nearby.data.wind}
          present: ${climate.data.rainfall} ${climate.data.first__dash__frost}
          optional: ${climate.data.?wind.orValue("calm")}
          tested: '${"wind" in climate.data ? climate.data.wind : "calm"}'
          noManifest: ${elsewhere.data.wind}
    - id: vane
      includeWhen:
        - ${has(climate.data.wind)}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: vane
        data:
          wind: ${climate.data.wind}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: climate, namespace: shared}
data: {rainfall: high, first-frost: october}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: gated}
spec:
  schema: {apiVersion: v1, kind: Gated}
  resources:
    - id: transit
      externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: transit}}
    - id: web
      template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
    - id: never
      includeWhen: ['${transit.data.mode == "tram"}']
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${transit.data.line}"}}
    - id: always
      includeWhen: ['${transit.data.mode == "bus"}']
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${transit.data.line}"}}
    - id: maybe
      includeWhen: ['${web.status.replicas > 1}']
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${transit.data.line}"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: transit}
data: {mode: bus}
#= error[kro-shared-key-missing] line 32 <rainfal>: the ConfigMap `climate` has no key `rainfal`
#=   help: did you mean `rainfall`?
#= error[kro-shared-key-missing] line 33 <"last-frost">: the ConfigMap `climate` has no key `last-frost`
#=   help: did you mean `first-frost`?
#= warning[kro-shared-key-missing] line 34 <wind>: the ConfigMap `climate` has no key `wind`
#=   help: the choices are `rainfall` and `first-frost`
#= error[kro-shared-key-missing] line 70 <line>: the ConfigMap `transit` has no key `line`
#=   help: the choices are `mode`
#= warning[kro-shared-key-missing] line 73 <line>: the ConfigMap `transit` has no key `line`
#=   help: the choices are `mode`
