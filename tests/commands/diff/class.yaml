apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: shop
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalClusterTemplate, name: shop}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: shop}
    machineInfrastructure: &machine
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalMachineTemplate, name: shop}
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
        kind: MetalClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/site
        valueFrom: {variable: site}
  - name: machines
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: MetalMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: ["*"]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/cores
        valueFrom: {variable: cores}
      - op: add
        path: /spec/template/spec/image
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
kind: MetalClusterTemplate
metadata: {name: shop}
spec: {template: {spec: {loadBalancer: internal}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: shop}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [modprobe overlay]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: MetalMachineTemplate
metadata: {name: shop}
spec: {template: {spec: {secureBoot: "on"}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: shop}
spec: {template: {spec: {preKubeadmCommands: [modprobe overlay]}}}
