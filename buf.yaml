version: v2
modules:
  - path: messages
  - path: examples/frontier/pb
    lint:
      use:
        - STANDARD
      except:
        - PACKAGE_DIRECTORY_MATCH
        - PACKAGE_VERSION_SUFFIX
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
