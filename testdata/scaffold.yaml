# The class that rule examples and fixtures are set into. They add `variables` and `patches` to its spec.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
status:
 selectors:
 - &infrastructure {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, matchResources: {infrastructureCluster: true}}
 - &controlPlane {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, matchResources: {controlPlane: true}}
 - &workers {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {machineDeploymentClass: {names: ["*"]}}}
 - &gpu {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {machineDeploymentClass: {names: [gpu]}}}
 - &machines
   apiVersion: demo.example.com/v1
   kind: DemoMachineTemplate
   matchResources: {controlPlane: true, machineDeploymentClass: {names: ["*"]}}
 references:
 - &config {templateRef: {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, name: demo}}
 - &machine {templateRef: {apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, name: demo}}
metadata: {name: demo}
spec:
  infrastructure:
    templateRef: {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: demo}
  controlPlane:
    templateRef: {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, name: demo}
    machineInfrastructure: *machine
  workers:
    machineDeployments:
    - {class: general, bootstrap: *config, infrastructure: *machine}
    - {class: gpu, bootstrap: *config, infrastructure: *machine}
    machinePools:
    - {class: spot, bootstrap: *config, infrastructure: *machine}
---
apiVersion: demo.example.com/v1
kind: DemoClusterTemplate
metadata: {name: demo}
spec: {template: {spec: {region: none}}}
---
apiVersion: demo.example.com/v1
kind: DemoControlPlaneTemplate
metadata: {name: demo}
spec: {template: {spec: {commands: [prepare]}}}
---
apiVersion: demo.example.com/v1
kind: DemoConfigTemplate
metadata: {name: demo}
spec: {template: {spec: {commands: [prepare]}}}
---
apiVersion: demo.example.com/v1
kind: DemoMachineTemplate
metadata: {name: demo}
spec: {template: {spec: {size: small}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: democlustertemplates.demo.example.com}
spec:
  group: demo.example.com
  names: {kind: DemoClusterTemplate}
  versions: [{name: v1}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: democontrolplanetemplates.demo.example.com}
spec:
  group: demo.example.com
  names: {kind: DemoControlPlaneTemplate}
  versions: [{name: v1}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: democonfigtemplates.demo.example.com}
spec:
  group: demo.example.com
  names: {kind: DemoConfigTemplate}
  versions: [{name: v1}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: demomachinetemplates.demo.example.com}
spec:
  group: demo.example.com
  names: {kind: DemoMachineTemplate}
  versions: [{name: v1}]
