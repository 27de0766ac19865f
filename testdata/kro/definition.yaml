# A definition that kro accepts, and the CRD of a kind that it uses. scripts/differential/kro.py edits one field at a time.
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: bakery}
spec:
  schema:
    apiVersion: v1alpha1
    kind: Bakery
    group: example.com
    scope: Namespaced
    shortNames: [bake]
    categories: [food]
    metadata: {labels: {team: ovens}}
    additionalPrinterColumns:
      - {name: Count, type: integer, jsonPath: .spec.count}
    types:
      Disk: {size: integer | required=true, path: string}
      Fixed: {size: integer | immutable=true default=1}
      Wide: {size: integer, speed: float}
    spec:
      count: integer | default=1
      ratio: float
      ready: boolean | default=true
      name: string | required=true maxLength=63
      note: string
      tier: string | enum="gold,silver"
      ports: "[]integer"
      hosts: "[]string"
      disks: "[]Disk"
      wide: Wide
      tags: map[string]string
      inner: {size: integer}
      extra: object
      spare: string
    status:
      total: ${copy.spec.count}
      nested: {page: "${page.metadata.name}"}
      conditions:
        - "${runtime.newCondition({type: 'Baked', status: 'True'})}"
  resources:
    - id: mill
      externalRef:
        apiVersion: example.com/v1
        kind: Mill
        metadata: {name: main, namespace: mills}
    - id: mills
      externalRef:
        apiVersion: example.com/v1
        kind: Mill
        metadata:
          selector:
            matchLabels: {town: "${schema.spec.name}"}
            matchExpressions: [{key: grain, operator: In, values: [rye]}]
    - id: copy
      includeWhen: ["${schema.spec.ready}"]
      readyWhen: ["${copy.spec.ready}"]
      template:
        apiVersion: example.com/v1
        kind: Mill
        metadata: {name: copy}
        spec:
          count: 1
          ratio: 1.5
          ready: true
          name: copy
          blob: aGk=
          wait: 1h
          born: "2024-07-01T23:30:00Z"
          either: 20%
          ports: [80]
          hosts: [a.example]
          disks: [{size: 1, path: /a}]
          tags: {a: b}
          extra: {known: 1, other: 2}
          inner: {size: 2}
    - id: page
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: page
          labels: {tier: front}
          annotations: {example.com/note: text}
        data: {title: home}
    - id: key
      template:
        apiVersion: v1
        kind: Secret
        metadata: {name: key}
        data: {code: aGk=}
        stringData: {word: text}
    - id: signs
      forEach:
        - host: ${schema.spec.hosts}
      template:
        apiVersion: example.com/v1
        kind: Mill
        metadata: {name: "sign-${string(host)}"}
        spec: {count: 1, disks: [], inner: {}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mills.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Mill, plural: mills}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                count: {type: integer}
                ratio: {type: number}
                ready: {type: boolean}
                name: {type: string}
                note: {type: string}
                tier: {type: string}
                unset: {type: string}
                blob: {type: string, format: byte}
                wait: {type: string, format: duration}
                born: {type: string, format: date-time}
                day: {type: string, format: date}
                either: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                ports: {type: array, items: {type: integer}}
                many: {type: array, items: {type: integer}}
                zones: {type: array, items: {type: string}}
                hosts: {type: array, items: {type: string}}
                disks: {type: array, items: {type: object, properties: {size: {type: integer}, path: {type: string}}}}
                tags: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: integer}}}
                inner: {type: object, properties: {size: {type: integer}}}
