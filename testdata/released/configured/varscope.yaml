# Every key and every level of the first release.
annotationKey: example.com/scope
exclude:
- old/*
- "!old/kept.yaml"
placeholders:
  SITE: lisbon
  RELEASE: 1.30
rules:
  scope-missing: on
  templates-missing: off
  override-no-effect: error
  override-out-of-scope: warning
  value-invalid: note
