apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: shop
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereClusterTemplate, name: shop}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: shop}
    machineInfrastructure: &machine
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachineTemplate, name: shop}
  workers:
    machineDeployments:
    - class: general
      infrastructure: *machine
      bootstrap: &bootstrap
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: shop}
    - class: gpu
      infrastructure: *machine
      bootstrap: *bootstrap
  variables:
  - name: site
    required: true
    schema:
      openAPIV3Schema:
        type: string
        description: The data centre that the Cluster runs in.
        enum: [oslo, porto]
        x-metadata:
          annotations:
            varscope/scope: cluster
  - name: cores
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        description: Cores for each machine.
        default: 4
        minimum: 2
  - name: gpuDriver
    required: false
    schema:
      openAPIV3Schema:
        type: string
        description: The driver series for machines with a GPU.
        default: r550
  patches:
  - name: site
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: VSphereClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/server
        valueFrom: {variable: site}
  - name: machines
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: VSphereMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: ["*"]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/numCPUs
        valueFrom: {variable: cores}
      - op: add
        path: /spec/template/spec/template
        valueFrom:
          template: "{{ .site }}/node-{{ .builtin.cluster.topology.version }}"
  - name: gpu
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass: {names: [gpu]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/preKubeadmCommands/-
        valueFrom:
          template: "install-driver {{ .gpuDriver }}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereClusterTemplate
metadata: {name: shop}
spec: {template: {spec: {server: vcenter.example.com}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: shop}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [modprobe overlay]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: shop}
spec: {template: {spec: {template: node, network: {devices: [{networkName: lan, dhcp4: true}]}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: shop}
spec: {template: {spec: {preKubeadmCommands: [modprobe overlay]}}}
