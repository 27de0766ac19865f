apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: lab
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalClusterTemplate, name: lab}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: lab}
    machineInfrastructure: &machine
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalMachineTemplate, name: lab}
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
kind: MetalClusterTemplate
metadata: {name: lab}
spec: {template: {spec: {loadBalancer: internal}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: lab}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [modprobe overlay]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: MetalMachineTemplate
metadata: {name: lab}
spec: {template: {spec: {secureBoot: "on"}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: lab}
spec: {template: {spec: {preKubeadmCommands: [modprobe overlay]}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: metalclustertemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: MetalClusterTemplate}
  versions: [{name: v1beta2}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: metalmachinetemplates.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: MetalMachineTemplate}
  versions: [{name: v1beta2}]
