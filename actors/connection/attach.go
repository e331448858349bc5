package connection

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// binding is a connection's tie to its character.
type binding struct {
	pid           *actor.PID
	name, account string
	login, stream uint64
	link          uint32

	welcomed bool
	placed   bool // the last Attached had a place
	asking   bool // an Attach waits for its answer
	retry    backoff
}

func (c *connection) peer() *messages.Peer { return clustered.PeerOf(c.pid) }

func (c *connection) tellCharacter(message any) {
	if !c.gone.Load() {
		c.gateway.root.Send(c.character.pid, message)
	}
}

// attach sends the Attach that is due, if one is.
func (c *connection) attach() {
	if b := &c.character; b.asking && b.retry.due(c.now, firstRetry, lastAttachRetry) {
		c.tellCharacter(&messages.Attach{Connection: c.peer(), Login: b.login, Link: b.link, Account: b.account})
	}
}

// reattach attaches again at once, and until that is answered.
func (c *connection) reattach() {
	c.character.asking, c.character.retry = true, backoff{}
	c.doChores()
}

func (c *connection) attached(msg *messages.Attached) {
	b := &c.character
	stalePlace := msg.Place != nil && comparePlaces(msg.Place, c.views.place) < 0
	if c.ending != nil || msg.Stream < b.stream || msg.Stream == b.stream && stalePlace {
		return
	}
	b.asking, b.login = false, msg.Login
	if !b.welcomed && !c.welcome(msg) {
		return
	}
	if msg.Stream > b.stream {
		b.stream = msg.Stream
		c.held.hurry()
	}
	if b.placed = msg.Place != nil; b.placed && !stalePlace {
		c.moveTo(msg.Place)
	}
	c.screen.blindAt = later(c.screen.blindAt, c.now.Add(blindInterval))
	c.submit()
}

func (c *connection) welcome(msg *messages.Attached) bool {
	config := &c.gateway.config
	if err := c.limiter.fund(c.now, msg.RestedMs); err != nil {
		config.Logger.Error("a login is refused", "error", err)
		c.close(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_REFUSED, Reason: err.Error()})
		return false
	}
	c.character.welcomed = true
	// Refusals may have been waiting, and Welcome comes first.
	c.backlog = append([]*messages.ToClient{{Body: &messages.ToClient_Welcome{Welcome: &messages.Welcome{
		Character: c.character.name, Node: config.Node.Name(), Resume: c.issueResume(), Budget: c.limiter.report(),
	}}}}, c.backlog...)
	return true
}
