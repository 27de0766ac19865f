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
#= error[kro-expression-invalid] line 19 <+>: the expression does not parse: expected a value, but found the end
#= error[kro-expression-invalid] line 20 <${>: the expression does not parse: `${` cannot be nested inside another expression
#= error[kro-expression-invalid] line 21 <schema>: the expression does not parse: the argument of `has` must be a field, as in `has(a.b)`
#= error[kro-expression-invalid] line 22 <'>: the expression does not parse: the string is not closed
#=   help: a `}` within single quotes ends the expression; use double quotes
#= error[kro-expression-invalid] line 23 <:>: the expression does not parse: expected an operator, but found `:`
#=   help: if this is a shell variable, write `${"${TMPDIR:-/tmp}"}`
#= error[kro-expression-invalid] line 26 <keeper>: the expression does not parse: expected an operator, but found `keeper`
