name: varscope
description: Check ClusterClasses, kro and Crossplane definitions, and annotate the pull request
inputs:
  paths:
    description: Files and folders, one on each line
    default: "."
  arguments:
    description: More flags for `varscope check`, separated by spaces
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF
    default: ""
runs:
  using: composite
  steps:
    - name: Install varscope
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGUMENTS: ${{ inputs.arguments }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/check.sh"
