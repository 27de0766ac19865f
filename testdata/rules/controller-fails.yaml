controlPlane:
  templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: demo}
  machineInfrastructure: *machine
patches:
- {name: outside, external: {validateTopologyExtension: validate.it}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: demo}
spec: {template: {spec: {rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}}}}
---
topology:
  controlPlane: {replicas: 0}
---
topology:
  controlPlane: {replicas: 1}
---
topology:
  controlPlane: {replicas: 2}
---
topology:
  controlPlane: {replicas: 3}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: old}
spec:
  topology:
    class: demo
    version: v1.34.0
    workers:
      machineDeployments:
      - {class: general, name: front desk}
      - {class: general, name: back_office}
#= error[controller-fails] line 5 <outside>: patch `outside` only validates, and the controller fails on a patch that generates nothing
#=   help: set `generatePatchesExtension` as well
#= note[not-checked] line 5 <outside>: the external patch `outside` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher outside=COMMAND`
#= error[controller-fails] line 13 <0>: a KubeadmControlPlane needs at least one replica, but has 0
#= error[controller-fails] line 16 <1>: a KubeadmControlPlane needs at least three replicas when its `maxSurge` is 0, but has 1
#= error[controller-fails] line 19 <2>: a KubeadmControlPlane needs an odd number of replicas unless its etcd is external, but has 2
#= error[controller-fails] line 33 <front desk>: the group name `front desk` must be at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends
#= error[controller-fails] line 34 <back_office>: the group name `back_office` must be at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends
