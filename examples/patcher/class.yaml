apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: lab
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereClusterTemplate, name: lab}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: lab}
    machineInfrastructure: &machine
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachineTemplate, name: lab}
  workers:
    machineDeployments:
    - class: general
      infrastructure: *machine
      bootstrap: &bootstrap
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: lab}
    - class: gpu
      infrastructure: *machine
      bootstrap: *bootstrap
  patches:
  - name: nodes
    external:
      discoverVariablesExtension: discover.nodes
      generatePatchesExtension: generate.nodes
      validateTopologyExtension: validate.nodes
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereClusterTemplate
metadata: {name: lab}
spec: {template: {spec: {server: vcenter.example.com}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: lab}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [modprobe overlay]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: lab}
spec: {template: {spec: {template: node, network: {devices: [{networkName: lan, dhcp4: true}]}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: lab}
spec: {template: {spec: {preKubeadmCommands: [modprobe overlay]}}}
