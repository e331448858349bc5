version: v2
clean: true
inputs:
  - directory: ../pb
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: [target=ts]
