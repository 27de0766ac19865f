apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: vault
  annotations:
    varscope/scopes: |
      etcdKey: controlPlane
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalClusterTemplate, name: vault}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: vault}
  workers:
    machineDeployments:
    - class: general
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: MetalMachineTemplate, name: vault}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: vault}
  patches:
  - name: secrets
    external:
      discoverVariablesExtension: discover.secrets
      generatePatchesExtension: generate.secrets
