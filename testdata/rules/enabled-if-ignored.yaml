patches:
- {name: outside, enabledIf: 'false', external: {generatePatchesExtension: generate.demo}}
# Look-alikes that stay quiet.
- {name: plain, external: {generatePatchesExtension: generate.demo}}
#= note[not-checked] line 2 <outside>: the external patch `outside` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher outside=COMMAND`
#= warning[enabled-if-ignored] line 2 <enabledIf>: `enabledIf` is ignored on the external patch `outside`, which always runs
#=   help: test the condition in the extension
#= note[not-checked] line 4 <plain>: the external patch `plain` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher plain=COMMAND`
