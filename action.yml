name: varscope
description: Check ClusterClasses, kro and Crossplane definitions, and annotate the pull request
inputs:
  paths:
    description: Files and directories, one on each line
    default: "."
  arguments:
    description: More flags for `varscope check`, separated by spaces
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF
    default: ""
  base:
    description: Also compare with this git revision, and write the plan to the job summary. The checkout must have it
    default: ""
  diff-arguments:
    description: More flags for `varscope diff`, separated by spaces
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
    - name: Diff
      if: ${{ !cancelled() && inputs.base != '' }}
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGUMENTS: ${{ inputs.diff-arguments }}
        BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/diff.sh"
