# What the defaulting webhooks of providers add to `spec.template.spec` when a template is stored.
#
# A defaulting webhook writes its Go struct back. So besides its own defaults, it adds each plain
# struct as `{}`, and each field without `omitempty` as "", 0 or false. A kind that is not listed
# has no such webhook, or its webhook has not been read.

infrastructure.cluster.x-k8s.io/v1beta2:
  # AWS v2.11.1, api/v1beta2/defaults.go
  AWSClusterTemplate:
    bastion: {enabled: false, allowedCIDRBlocks: [0.0.0.0/0, "::/0"]}
    controlPlaneEndpoint: {host: "", port: 0}
    controlPlaneLoadBalancer: {scheme: internet-facing, loadBalancerType: classic}
    identityRef: {kind: AWSClusterControllerIdentity, name: default}
    network:
      vpc: {}
      cni:
        cniIngressRules:
        - {description: bgp (calico), protocol: tcp, fromPort: 179, toPort: 179}
        - {description: IP-in-IP (calico), protocol: "4", fromPort: -1, toPort: 65535}
  # Docker, the types in test/infrastructure/docker/api
  DevClusterTemplate: {backend: {}}
  DevMachineTemplate: {backend: {}}
  DockerClusterTemplate: {loadBalancer: {}}

infrastructure.cluster.x-k8s.io/v1beta1:
  # Azure v1.26.0, internal/api/v1beta1/*template_default.go
  AzureClusterTemplate:
    azureEnvironment: AzurePublicCloud
    bastionSpec: {}
    location: ""
    networkSpec:
      apiServerLB: {type: Public, sku: Standard, idleTimeoutInMinutes: 4}
      subnets:
      - {name: "", role: control-plane, cidrBlocks: [10.0.0.0/16], natGateway: {name: ""},
         securityGroup: {}}
      - {name: "", role: node, cidrBlocks: [10.1.0.0/16], natGateway: {name: ""},
         securityGroup: {}}
      vnet: {cidrBlocks: [10.0.0.0/8]}
  AzureMachineTemplate:
    networkInterfaces: [{privateIPConfigs: 1}]
    osDisk: {osType: ""}
    # The webhook generates a key.
    sshPublicKey: ""
    vmSize: ""
  AzureManagedControlPlaneTemplate:
    enablePreviewFeatures: false
    loadBalancerSKU: Standard
    location: ""
    networkPlugin: azure
    resourceGroupName: ""
    sku: {tier: Free}
    version: ""
    virtualNetwork: {name: "", cidrBlock: 10.0.0.0/8, subnet: {name: "", cidrBlock: 10.240.0.0/16}}
  AzureManagedMachinePoolTemplate: {mode: "", sku: ""}
  # Docker, the types in test/infrastructure/docker/api
  DevClusterTemplate: {backend: {}, controlPlaneEndpoint: {host: "", port: 0}}
  DevMachineTemplate: {backend: {}}
  DockerClusterTemplate: {loadBalancer: {}, controlPlaneEndpoint: {host: "", port: 0}}
  # GCP v1.12.0, the types in api/v1beta1 and exp/api/v1beta1
  GCPClusterTemplate:
    controlPlaneEndpoint: {host: "", port: 0}
    loadBalancer: {}
    network: {}
    project: ""
    region: ""
  GCPMachineTemplate: {instanceType: ""}
  GCPManagedControlPlaneTemplate:
    {project: "", location: "", enableAutopilot: false, enableIdentityService: false}
  GCPManagedMachinePoolTemplate: {nodeNetwork: {}, nodeSecurity: {serviceAccount: {}}}

# RKE2 v0.25.0 and, for v1beta1, v0.21.1
bootstrap.cluster.x-k8s.io/v1beta2:
  RKE2ConfigTemplate: {agentConfig: {format: cloud-config}}
bootstrap.cluster.x-k8s.io/v1beta1:
  RKE2ConfigTemplate:
    agentConfig: {format: cloud-config, additionalUserData: {}}
    privateRegistriesConfig: {}
controlplane.cluster.x-k8s.io/v1beta2:
  RKE2ControlPlaneTemplate: {agentConfig: {format: cloud-config}, version: ""}
  # AWS v2.11.1, the types in controlplane/eks/api/v1beta2
  AWSManagedControlPlaneTemplate:
    bastion: {enabled: false}
    controlPlaneEndpoint: {host: "", port: 0}
    endpointAccess: {}
    kubeProxy: {}
    network: {vpc: {}}
    vpcCni: {}
controlplane.cluster.x-k8s.io/v1beta1:
  RKE2ControlPlaneTemplate:
    agentConfig: {format: cloud-config, additionalUserData: {}}
    infrastructureRef: {}
    machineTemplate: {metadata: {}, infrastructureRef: {}}
    privateRegistriesConfig: {}
    serverConfig: {disableComponents: {}, etcd: {backupConfig: {}}}
    version: ""
