patches:
- name: content
  external: {generatePatchesExtension: generate.demo, settings: {mode: accept}}
- name: strict
  external: {validateTopologyExtension: validate.demo, settings: {mode: refuse}}
---
topology:
  controlPlane: {replicas: 1}
---
topology:
  controlPlane: {replicas: 3}
#= error[controller-fails] line 4 <strict>: patch `strict` only validates, and the controller fails on a patch that generates nothing
#=   help: set `generatePatchesExtension` as well
#= error[patcher-fails] line 4 <strict>: for Cluster `c1` and 1 other, the patcher of `strict` answers ValidateTopology with Failure: no
