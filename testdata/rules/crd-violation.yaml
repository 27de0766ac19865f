variables:
- {name: image, required: false, schema: {openAPIV3Schema: {type: string, default: ''}}}
- {name: zone, required: true, schema: {openAPIV3Schema: {type: string}}}
- {name: gigabytes, required: false, schema: {openAPIV3Schema: {type: integer}}}
patches:
- name: p
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/szie, value: a}
    - {op: add, path: /spec/template/spec/size, value: [a]}
    - {op: add, path: /spec/template/spec/image, valueFrom: {variable: 'image'}}
    - {op: add, path: /spec/template/spec/bastion/enabled, value: true}
    - {op: add, path: /spec/template/spec/network/name, value: a}
  - selector: *infrastructure
    jsonPatches:
    - {op: add, path: /spec/template/spec/tenant, value: a}
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/tenant, value: a}
    - {op: add, path: /spec/template/spec/regoin, value: a}
# Look-alikes that stay quiet.
- name: defaulted-parent
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/disk/size, value: 1}
    - {op: add, path: /spec/template/spec/zone, valueFrom: {variable: 'zone'}}
- name: reported-as-absent
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/memory, valueFrom: {template: '{{ .gigabytes }}'}}
- name: only-in-the-made-kind
  definitions:
  - selector: *infrastructure
    jsonPatches:
    - {op: add, path: /spec/template/spec/account, value: a}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: demo.example.com
  names: {kind: DemoClusterTemplate}
  versions:
  - name: v1
    required: false
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {template: {type: object, properties: {spec: {type: object, properties: {region: {type: string}}}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: demo.example.com
  names: {kind: DemoCluster}
  versions:
  - name: v1
    required: false
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {account: {type: string}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: demo.example.com
  names: {kind: DemoControlPlaneTemplate}
  versions:
  - name: v1
    required: false
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {template: {type: object, properties: {spec: {type: object, properties: {region: {type: string}}}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: demo.example.com
  names: {kind: DemoMachineTemplate}
  versions:
  - name: v1
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      size: {type: string}
                      bastion: {type: object, properties: {enabled: {type: boolean}}}
                      image: {type: string, minLength: 1}
                      zone: {type: string, pattern: '^zone-'}
                      memory: {type: integer}
                      disk: {type: object, default: {}, properties: {size: {type: integer}}}
#= error[crd-violation] line 10 <szie>: patch `p` writes `spec.template.spec.szie`, which `DemoMachineTemplate` does not have
#=   help: did you mean `size`?
#= error[crd-violation] line 11 </spec/template/spec/size>: patch `p` makes `DemoMachineTemplate` invalid: `spec.template.spec.size` must be a string, but is a list
#= warning[crd-violation] line 12 </spec/template/spec/image>: patch `p` makes `DemoMachineTemplate` invalid: `spec.template.spec.image` must have at least 1 character, but has 0
#= warning[path-missing] line 13 <bastion>: patch `p` may fail, because `DemoMachineTemplate/demo` has no `/spec/template/spec/bastion`
#=   help: add it to the template, or in an earlier operation. The CRD has no default for it, but the provider's webhook may
#= error[path-missing] line 14 <network>: patch `p` fails, because `DemoMachineTemplate/demo` has no `/spec/template/spec/network`
#=   help: add it to the template, or in an earlier operation
#= error[crd-violation] line 17 <tenant>: patch `p` writes `spec.template.spec.tenant`, which `DemoClusterTemplate` does not have
#=   help: the choices are `region`
#= warning[crd-violation] line 20 <tenant>: patch `p` writes `spec.template.spec.tenant`, which `DemoControlPlaneTemplate` does not have
#=   help: `DemoControlPlane` may have this field; add its CRD to the inputs
#= error[crd-violation] line 21 <regoin>: patch `p` writes `spec.template.spec.regoin`, which `DemoControlPlaneTemplate` does not have
#=   help: did you mean `region`?
#= warning[value-absent] line 33 <.gigabytes>: with `gigabytes` unset, patch `reported-as-absent` prints `<no value>` instead of `gigabytes`
#=   help: set `required: true` on `gigabytes`, give it a default, or guard the read
#= error[field-unknown] the scaffold <commands>: `spec.template.spec` has no field `commands`
#=   help: the choices are `region`
