variables:
- {name: image, schema: {openAPIV3Schema: {type: string, default: ''}}}
- {name: zone, required: true, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: p
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/szie, value: a}
    - {op: add, path: /spec/template/spec/size, value: [a]}
    - {op: add, path: /spec/template/spec/image, valueFrom: {variable: 'image'}}
    - {op: add, path: /spec/template/spec/network/name, value: a}
# Look-alikes that stay quiet.
- name: defaulted-parent
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/disk/size, value: 1}
    - {op: add, path: /spec/template/spec/zone, valueFrom: {variable: 'zone'}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: demo.example.com
  names: {kind: DemoMachineTemplate}
  versions:
  - name: v1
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
                      image: {type: string, minLength: 1}
                      zone: {type: string, pattern: '^zone-'}
                      disk: {type: object, default: {}, properties: {size: {type: integer}}}
