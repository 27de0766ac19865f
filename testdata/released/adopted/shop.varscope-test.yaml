version: 1
class: shop
tests:
- name: a GPU group gets its driver
  values: {site: oslo}
  overrides:
    machineDeployment:gpu: {gpuDriver: r570}
  expect:
  - target: machineDeployment/gpu/bootstrap
    path: /spec/template/spec/preKubeadmCommands/1
    equals: install-driver r570
- name: an unknown site is refused
  values: {site: lisbon}
  expect:
  - refused: must be one of
- name: store one
  cluster: store-1.yaml
  expect:
  - snapshot: true
