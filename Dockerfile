# One image with a game's node (/bin/shard), the persistence worker and the waystone tool.
#
#   docker build -t waystone:dev .
#   docker build -t my-game:1 --build-context game=../my-game --build-arg MAIN=. .

# The game's Go module. It is this one, with the example game, unless --build-context replaces it.
FROM scratch AS game
COPY . /

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
# The package in that module that calls waystone.Main.
ARG MAIN=./cmd/shard
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH GOWORK=off GOFLAGS="-trimpath -buildvcs=false -mod=mod"
COPY . /waystone
COPY --from=game / /game
# The game is built against this checkout, so that its nodes and the workers are of one version.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -C /waystone -o /out/ ./cmd/persist-worker ./cmd/waystone && \
    go mod edit -C /game -replace github.com/waystone-engine/waystone=/waystone && \
    go build -C /game -o /out/shard "$MAIN"

FROM scratch
# For --jwks-url, and for a managed NATS or PostgreSQL.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /bin/
USER 65532:65532
EXPOSE 7777/udp 7780 7781
CMD ["/bin/shard"]
