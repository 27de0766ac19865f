# As much of a Cluster as a policy reads. No webhook converts between the versions, so both have both ways of
# naming the class.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters, singular: cluster}
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              paused: {type: boolean}
              topology:
                type: object
                properties:
                  class: &text {type: string, minLength: 1, maxLength: 256}
                  classNamespace: {type: string}
                  classRef:
                    type: object
                    required: [name]
                    properties: {name: *text, namespace: *text}
                  version: *text
                  variables: &settings
                    type: array
                    maxItems: 1000
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name, value]
                      properties:
                        name: *text
                        definitionFrom: {type: string}
                        value: {x-kubernetes-preserve-unknown-fields: true}
                  controlPlane:
                    type: object
                    properties:
                      replicas: {type: integer}
                      variables: &variables
                        type: object
                        properties: {overrides: *settings}
                  workers:
                    type: object
                    properties:
                      machineDeployments: &groups
                        type: array
                        maxItems: 2000
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name, class]
                          properties:
                            name: *text
                            class: *text
                            replicas: {type: integer}
                            variables: *variables
                      machinePools: *groups
  - name: v1beta1
    served: true
    storage: false
    schema: *schema
