package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

// Client sends requests to one cluster.
type Client struct {
	NATS    *nats.Conn
	Cluster messages.Subjects
}

// Ask sends the request to any node.
func (r Request[Q, A]) Ask(ctx context.Context, c Client, body Q) (A, error) {
	absent := errorf(http.StatusServiceUnavailable, "no node of the cluster %q is on this NATS: check --nats and --cluster", c.Cluster)
	return r.send(ctx, c, r.subject(c.Cluster, ""), body, absent)
}

// AskNode sends the request to one node.
func (r Request[Q, A]) AskNode(ctx context.Context, c Client, node string, body Q) (answer A, err error) {
	if err := bus.CheckName("node", node); err != nil {
		return answer, errorf(http.StatusBadRequest, "%v", err)
	}
	absent := errorf(http.StatusNotFound, "the cluster %q has no node %q: see `waystone nodes`", c.Cluster, node)
	return r.send(ctx, c, r.subject(c.Cluster, node), body, absent)
}

func (r Request[Q, A]) send(ctx context.Context, c Client, subject string, body Q, absent error) (answer A, err error) {
	data, err := json.Marshal(body)
	if err != nil {
		return answer, fmt.Errorf("cannot encode the request: %w", err)
	}
	reply, err := c.NATS.RequestWithContext(ctx, subject, data)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return answer, absent
	case err != nil && errors.Is(c.NATS.LastError(), nats.ErrPermissionViolation):
		return answer, errorf(http.StatusForbidden, "this NATS user may not ask on %s: %v", subject, c.NATS.LastError())
	case err != nil:
		return answer, errorf(http.StatusGatewayTimeout, "no answer came on %s (%v): the request may still take effect", subject, err)
	}
	if code, err := strconv.Atoi(reply.Header.Get(micro.ErrorCodeHeader)); err == nil {
		return answer, &Error{code, reply.Header.Get(micro.ErrorHeader)}
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return answer, fmt.Errorf("cannot read the answer on %s: %w", subject, err)
	}
	return answer, nil
}
