package server

import (
	"cmp"
	"net"
	"os"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/login"
	"github.com/waystone-engine/waystone/internal/node"
	"github.com/waystone-engine/waystone/messages"
)

// options are a node's flags.
type options struct {
	node, cluster               string
	udp, http, admin            string
	advertiseUDP, advertiseHTTP string
	tlsCert, tlsKey             string
	natsListen, data, keyFile   string
	record                      string
	drainDelay, drainTimeout    time.Duration

	nats   natsbus.Options
	login  login.Options
	limits node.Limits
}

const usage = `Usage: shard [flags]

Runs one node of the game. Without --nats it also runs NATS and a persistence
worker, and keeps its files in --data. SIGTERM drains it.`

func parseOptions(args []string) (*options, *cli.Flags, error) {
	o, flags := &options{}, cli.NewFlags("shard", usage)
	host, _ := os.Hostname() // Without one, the node's name is refused as empty.
	host, _, _ = strings.Cut(host, ".")
	flags.StringVar(&o.node, "node", host, "this node's `name` in subjects and logs")
	flags.StringVar(&o.cluster, "cluster", string(messages.DefaultSubjects), "the cluster's `name`: the first token of its subjects, and the prefix of its buckets")
	flags.StringVar(&o.udp, "udp", "127.0.0.1:7777", "the `address` for native clients")
	flags.StringVar(&o.advertiseUDP, "advertise-udp", "", "the `address` that clients are told to dial, such as a load balancer's (default: as --udp)")
	flags.StringVar(&o.http, "http", "127.0.0.1:7780", "the `address` for players: login, WebSocket and the game's page")
	flags.StringVar(&o.advertiseHTTP, "advertise-http", "", "the `URL` at which clients of other nodes can reach --http (default: as --http)")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "a PEM certificate `file`, to serve --http over TLS")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the `file` with that certificate's key")
	flags.StringVar(&o.admin, "admin", "127.0.0.1:7781", "the `address` for operators: health, metrics and the console")
	flags.StringVar(&o.natsListen, "nats-listen", "127.0.0.1:4222", "the `address` of the embedded NATS")
	flags.StringVar(&o.data, "data", ".waystone", "the `folder` for the embedded NATS, the database and the key")
	flags.StringVar(&o.keyFile, "key-file", "", "the `file` with the cluster's key, from 'waystone keygen'; required with --nats (default: made in --data)")
	flags.StringVar(&o.record, "record", "", "a `folder` in which every shard records itself for replay")
	flags.DurationVar(&o.drainDelay, "drain-delay", 0, "how long a drain takes players on after readiness goes off, so that balancers can notice")
	flags.DurationVar(&o.drainTimeout, "drain-timeout", 25*time.Second, "how long a drain tries to save, after --drain-delay, before the node exits with an error")
	flags.IntVar(&o.limits.MaxConnections, "max-connections", 10000, "the `number` of connections at which new logins are refused")
	flags.IntVar(&o.limits.BytesPerSecond, "snapshot-bytes", 32000, "the most `bytes` of snapshots that one client gets in a second")
	flags.BoolVar(&o.limits.NoRewind, "no-rewind", false, "judge claims at the newest tick, to see what rewinding gains")
	o.nats.Register(flags.FlagSet)
	o.login.Register(flags.FlagSet)
	if err := flags.Parse(args); err != nil {
		return nil, nil, err
	}
	if !flags.IsSet("guests") {
		o.login.Guests = o.embedded() && isLoopback(o.http)
	}
	if flags.NArg() > 0 {
		// The argument is not quoted: it may be a key, or a URL with a password.
		return nil, nil, cli.Usagef("shard takes only flags: see `shard --help`")
	}
	return o, flags, o.check()
}

func (o *options) embedded() bool { return o.nats.URL == "" }

func (o *options) subjects() messages.Subjects { return messages.Subjects(o.cluster) }

func (o *options) check() error {
	if err := cmp.Or(bus.CheckName("node", o.node), bus.CheckName("cluster", o.cluster)); err != nil {
		return cli.Usagef("%w", err)
	}
	switch _, _, badUDP := net.SplitHostPort(o.advertiseUDP); {
	case !o.embedded() && o.keyFile == "":
		return cli.Usagef("--nats needs --key-file: make one with 'waystone keygen', and give every node the same")
	case o.udp == "" || o.http == "" || o.admin == "": // To the system, that means every interface.
		return cli.Usagef("--udp, --http and --admin cannot be empty: use HOST:PORT")
	case (o.tlsCert == "") != (o.tlsKey == ""):
		return cli.Usagef("--tls-cert and --tls-key go together")
	case o.advertiseUDP != "" && badUDP != nil:
		return cli.Usagef("--advertise-udp %q is not an address: use HOST:PORT", o.advertiseUDP)
	case o.advertiseHTTP != "" && !strings.HasPrefix(o.advertiseHTTP, "http://") && !strings.HasPrefix(o.advertiseHTTP, "https://"):
		return cli.Usagef("--advertise-http %q is not a URL: use http://HOST:PORT or https://HOST", o.advertiseHTTP)
	case o.limits.MaxConnections < 1:
		return cli.Usagef("--max-connections is %d: use 1 or more", o.limits.MaxConnections)
	case o.limits.BytesPerSecond < 1000:
		return cli.Usagef("--snapshot-bytes is %d: use 1000 or more", o.limits.BytesPerSecond)
	case o.drainDelay < 0 || o.drainTimeout <= 0:
		return cli.Usagef("--drain-delay is %v and --drain-timeout is %v: use 0s or more, and more than 0s", o.drainDelay, o.drainTimeout)
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address) // A bad address is reported when it is listened on.
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
