apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: demo}
spec:
  infrastructure: {templateRef: {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: demo}}
  controlPlane: {templateRef: {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, name: demo}}
  patches:
  - {name: outside, external: {generatePatchesExtension: generate.it, discoverVariablesExtension: discover.it}}
  variables:
  - {name: zone, required: true, schema: &text {openAPIV3Schema: {type: string}}}
  - {name: same, required: false, schema: *text}
status:
  variables:
  - {name: zone, definitions: [{from: outside, required: false, schema: *text}]}
  - {name: same, definitions: [{from: inline, required: true, schema: *text}, {from: outside, schema: *text}]}
#= note[templates-missing] line 5 <demo>: not rendered, because not found or defined more than once: `DemoClusterTemplate/demo` and `DemoControlPlaneTemplate/demo`
#=   help: add the class's templates to the inputs
#= note[not-checked] line 8 <outside>: the external patch `outside` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher outside=COMMAND`
#= warning[definitions-conflict] line 10 <zone>: patch `outside` has a conflicting definition of `zone`
#=   help: the class reconciles only if all definitions are equal
