# Each hook reads the whole repository, because a change to a class can break a Cluster that has not changed.
- id: varscope
  name: varscope check
  description: Find faults in ClusterClasses, kro and Crossplane definitions, and the Clusters that use them
  entry: varscope check
  language: rust
  types_or: [yaml, json]
  pass_filenames: false
- id: varscope-tag
  name: varscope tag
  description: Tag each variable of a ClusterClass with the scope that its reads call for
  entry: varscope tag --write
  language: rust
  types_or: [yaml, json]
  pass_filenames: false
