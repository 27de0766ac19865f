apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
    spec:
      keeper: string | default=ada
  resources:
    - id: notes
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: notes
        data:
          dangling: ${schema.spec.keeper +}
          nested: ${schema.metadata.labels[${schema.spec.keeper}]}
          bareHas: ${has(schema)}
          brace: ${'}'}
          shell: echo ${TMPDIR:-/tmp}
          script: |
            first line
            ${schema.spec.keeper keeper}
          escaped: echo ${"${HOME}"} $HOME $(date)
          unclosed: costs ${ 5
          map: '${{"a": "}"}["a"]}'
          ${key +}: keys are plain text
