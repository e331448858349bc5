version: "2"

run:
  allow-parallel-runners: true
  build-tags: [chaos]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports
  exclusions:
    generated: strict

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    generated: strict
    presets:
      - std-error-handling
    paths:
      - node_modules
    rules:
      # Only the simulation and the rules are kept from the clock.
      - linters: [forbidigo]
        path-except: ^(ack|geom|rewind|waypoint|world)/
      - linters: [forbidigo, unparam]
        path: _test\.go$
      # An example may stop with log.Fatal after a defer.
      - linters: [gocritic]
        path: _test\.go$
        text: exitAfterDefer
      # Every name that a game can see has a comment. Elsewhere, one that only repeats the name is noise.
      - linters: [revive]
        path: (^|/)(internal|examples)/
        text: "^exported: exported .* should have comment"

  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: this code has no clock; take the time as an argument
        - pattern: ^fmt\.(Print|Scan)
          msg: this code does no I/O

    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      enable-default-rules: true
      rules:
        # A name documents a parameter that a signature imposes.
        - name: unused-parameter
          disabled: true

    # Imports point one way:
    #   cmd -> the game -> waystone -> actors/* -> cluster, world -> messages and the rules
    # A test may reach across layers to set a scene, except in examples/. A trailing $ matches one
    # package exactly. .ci/check-imports covers indirect imports.
    depguard:
      rules:
        rules:
          list-mode: strict
          files:
            - ${config-path}/{ack,geom,rewind,waypoint}/**
            - "!$test"
          allow:
            - $gostd

        no-io:
          list-mode: lax
          files:
            - ${config-path}/{ack,geom,rewind,waypoint,world}/**
            - "!$test"
          deny:
            - { pkg: crypto/rand, desc: the same inputs must give the same result }
            - { pkg: database/, desc: this code does no I/O }
            - { pkg: github.com/hashicorp/go-hclog, desc: this code does no I/O }
            - { pkg: golang.org/x/sys, desc: this code does no I/O }
            - { pkg: io/ioutil, desc: this code does no I/O }
            - { pkg: log, desc: this code does no I/O }
            - { pkg: net, desc: this code does no I/O }
            - { pkg: os, desc: this code does no I/O }
            - { pkg: syscall, desc: this code does no I/O }

        messages:
          list-mode: lax
          files:
            - ${config-path}/messages/**
            - "!$test"
          allow:
            - github.com/waystone-engine/waystone/waypoint
          deny:
            - { pkg: github.com/waystone-engine/waystone, desc: only the rules are below messages }

        no-server-libraries:
          list-mode: lax
          files:
            - ${config-path}/{client,messages,world}/**
            - ${config-path}/internal/{cli,grid,keys,link,snapshot}/**
            - "!$test"
          deny:
            - { pkg: database/sql, desc: clients and the simulation need no SQL }
            - { pkg: github.com/asynkron/, desc: clients and the simulation need no actors }
            - { pkg: github.com/jackc/, desc: clients and the simulation need no SQL }
            - { pkg: github.com/nats-io/, desc: clients and the simulation need no NATS }
            - { pkg: github.com/prometheus/, desc: clients and the simulation export no metrics }
            - { pkg: github.com/waystone-engine/waystone/cluster, desc: it brings in actors }
            - { pkg: github.com/waystone-engine/waystone/internal/bus, desc: it brings in NATS }
            - { pkg: github.com/waystone-engine/waystone/internal/stats, desc: it brings in Prometheus }
            - { pkg: github.com/waystone-engine/waystone/internal/store, desc: it brings in SQL }
            - { pkg: modernc.org/, desc: clients and the simulation need no SQL }

        cluster:
          list-mode: lax
          files:
            - ${config-path}/cluster/**
            - "!$test"
          deny:
            - { pkg: github.com/waystone-engine/waystone/world, desc: the cluster knows nothing of what its actors do }

        actors:
          list-mode: lax
          files:
            - ${config-path}/{actors,client,cluster,internal,world}/**
            - "!${config-path}/internal/{node,rig,server,worker}/**"
            - "!$test"
          deny:
            - { pkg: github.com/waystone-engine/waystone/actors, desc: send the actor a message; only a node puts actors together }
            - { pkg: github.com/waystone-engine/waystone/internal/node, desc: a node is above what it is made of }

        below-waystone:
          list-mode: lax
          files:
            - ${config-path}/{actors,client,cluster,internal,world}/**
            - "!$test"
          deny:
            - { pkg: github.com/waystone-engine/waystone$, desc: the waystone package is above this one }

        below-games:
          list-mode: lax
          files:
            - ${config-path}/*.go
            - ${config-path}/{actors,client,cluster,internal,waystonetest,world}/**
            - "!${config-path}/internal/audit/**"
            - "!$test"
          deny:
            - { pkg: github.com/waystone-engine/waystone/cmd, desc: programs are the top layer }
            - { pkg: github.com/waystone-engine/waystone/examples, desc: the framework knows no game }

        examples:
          list-mode: lax
          files:
            - ${config-path}/examples/**
          deny:
            - { pkg: github.com/waystone-engine/waystone/actors, desc: an example uses the public API alone }
            - { pkg: github.com/waystone-engine/waystone/cluster, desc: an example uses the public API alone }
            - { pkg: github.com/waystone-engine/waystone/cmd, desc: programs are the top layer }
            - { pkg: github.com/waystone-engine/waystone/internal, desc: an example uses the public API alone }

        proto-actor:
          list-mode: lax
          files:
            - $all
          deny:
            - { pkg: github.com/asynkron/protoactor-go/cluster, desc: it can run one actor in two places; use our cluster package }
            - { pkg: github.com/asynkron/protoactor-go/remote, desc: an unknown message type crashes its receiver; use our cluster package }
            - { pkg: github.com/asynkron/protoactor-go/scheduler, desc: it has a data race; use time.AfterFunc }
