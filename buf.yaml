version: v2
modules:
  - path: messages
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
