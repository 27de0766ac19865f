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
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: older}
spec:
  infrastructure:
    ref: {apiVersion: v1, kind: DemoClusterTemplate, name: demo}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: demo}
    machineInfrastructure:
      ref: {apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, name: demo}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: tainted}
spec:
  topology:
    classRef: {name: older}
    version: v1.34.0
    controlPlane:
      replicas: 3
      taints: [{key: example.com/spot, effect: NoSchedule, propagation: Always}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: without-machines}
spec:
  infrastructure:
    templateRef: {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: demo}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: demo}
#= error[controller-fails] line 5 <outside>: patch `outside` only validates, and the controller fails on a patch that generates nothing
#=   help: set `generatePatchesExtension` as well
#= note[not-checked] line 5 <outside>: the external patch `outside` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher outside=COMMAND`
#= error[controller-fails] line 13 <0>: a KubeadmControlPlane needs at least one replica, but has 0
#= error[controller-fails] line 16 <1>: a KubeadmControlPlane needs at least three replicas when its `maxSurge` is 0, but has 1
#= error[controller-fails] line 19 <2>: a KubeadmControlPlane needs an odd number of replicas unless its etcd is external, but has 2
#= error[controller-fails] line 33 <front desk>: the group name `front desk` must be at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends
#= error[controller-fails] line 34 <back_office>: the group name `back_office` must be at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends
#= error[controller-fails] line 41 <v1>: `v1` has no API group, so the template cannot be found
#=   help: use the form `group/version`
#= note[templates-missing] line 41 <demo>: not rendered, because not found or defined more than once: `DemoClusterTemplate/demo`
#=   help: add the class's templates to the inputs
#= warning[controller-fails] line 56 <taints>: before v1.13.5, Cluster API cannot create a v1beta1 KubeadmControlPlane that has taints
#=   help: refer to the control plane's template as v1beta2, or upgrade Cluster API
#= error[controller-fails] line 65 <KubeadmControlPlaneTemplate>: a KubeadmControlPlane needs machines, but the class has no `machineInfrastructure`
