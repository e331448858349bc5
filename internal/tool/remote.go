package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/messages"
)

// remote is the flags of a command that works on a running cluster.
type remote struct {
	flags   *cli.Flags
	nats    natsbus.Options
	cluster string
	json    bool
}

func newRemote(flags *cli.Flags) *remote {
	r := &remote{flags: flags, nats: natsbus.Options{URL: "nats://127.0.0.1:4222"}}
	r.nats.Register(flags.FlagSet)
	flags.StringVar(&r.cluster, "cluster", string(messages.DefaultSubjects), "the cluster's `NAME`, the first token of its subjects")
	flags.BoolVar(&r.json, "json", false, "print JSON, for scripts")
	return r
}

func (r *remote) dial() (*natsbus.Conn, error) {
	if err := bus.CheckName("cluster", r.cluster); err != nil {
		return nil, cli.Usagef("%w", err)
	}
	return natsbus.Dial(r.nats, r.flags.Name(), r.flags.Logger())
}

// asker makes a command's requests, and returns what --json prints.
type asker[A any] func(ctx context.Context, c admin.Client, args []string) (A, error)

// request returns the action of a command that asks once, and shows the answer to people or to scripts.
func request[A any](flags *cli.Flags, patience time.Duration, ask asker[A], show func(A) string) action {
	r := newRemote(flags)
	timeout := flags.Duration("timeout", patience, "how long to wait for the answer")
	return func(ctx context.Context, out io.Writer, args []string) error {
		if *timeout <= 0 {
			return cli.Usagef("--timeout is %v: use more than 0s", *timeout)
		}
		conn, err := r.dial()
		if err != nil {
			return err
		}
		defer conn.Close()
		ctx, cancel := context.WithTimeout(ctx, *timeout)
		defer cancel()
		answer, err := ask(ctx, admin.Client{NATS: conn.NATS(), Cluster: messages.Subjects(r.cluster)}, args)
		if err != nil {
			return err
		}
		if r.json {
			return printJSON(out, answer)
		}
		_, err = io.WriteString(out, show(answer))
		return err
	}
}

// bare is the asker of a request that takes no argument.
func bare[A any](r admin.Request[admin.None, A]) asker[A] {
	return func(ctx context.Context, c admin.Client, _ []string) (A, error) { return r.Ask(ctx, c, admin.None{}) }
}

func printJSON[T any](out io.Writer, value T) error {
	data, err := json.Marshal(value)
	_, failed := io.WriteString(out, plainJSON(data)+"\n")
	return cmp.Or(err, failed)
}
