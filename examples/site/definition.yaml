apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: sites.example.org
spec:
  scope: Namespaced
  group: example.org
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [title]
              properties:
                title:
                  type: string
                  description: The heading of the front page.
                replicas:
                  type: integer
                  default: 2
                adminToken:
                  type: string
            status:
              type: object
              properties:
                readyReplicas:
                  type: integer
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: platform
data:
  image: registry.example.org/web:1.4
  domain: example.org
