version: v2
clean: true
inputs:
  - directory: ../..
    paths: [../../messages/waystone/v1/client.proto]
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: [target=ts, import_extension=js]
