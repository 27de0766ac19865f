# Each hook reads all tracked files, because a change to a class can break a Cluster that has not
# changed. Each runs on every commit, because a build can read a file of any type, and pre-commit
# does not count a deleted file as a change.
- id: varscope
  name: varscope check
  description: Check ClusterClasses, Clusters, kro definitions and Crossplane Compositions
  entry: varscope check --tracked-only
  language: rust
  always_run: true
  pass_filenames: false
- id: varscope-tag
  name: varscope tag
  description: Add scope annotations to ClusterClasses, inferred from their patches
  entry: varscope tag --write --tracked-only
  language: rust
  always_run: true
  pass_filenames: false
