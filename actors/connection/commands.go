package connection

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

func (c *connection) takeMessage(encoded []byte) {
	c.work.spend(1)
	if c.ending != nil {
		return
	}
	// Unknown fields are discarded, or they would be bytes that are held but never counted.
	var message messages.ToServer
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(encoded, &message); err != nil {
		c.expel("a reliable message is not a ToServer")
		return
	}
	switch body := message.Body.(type) {
	case *messages.ToServer_Command:
		c.takeCommand(body.Command)
	case *messages.ToServer_Goodbye:
		c.leave(true)
	default:
		c.gateway.config.Stats.MessagesDropped.WithLabelValues("unknown_from_client").Inc()
	}
}

func (c *connection) takeCommand(command *messages.Command) {
	c.gateway.config.Stats.Commands.Inc()
	if last := c.held.last; !c.held.follows(command.Id) {
		c.expel(fmt.Sprintf("command %d came after command %d: ids must increase, from 1", command.Id, last))
		return
	}
	c.held.settle(command.Settled)
	if c.held.answered(command.Id) {
		return
	}
	if refusal := c.limiter.admit(c.now, command, &c.held, c.sight()); refusal != nil {
		c.refuseCommand(command, refusal)
		return
	}
	c.held.admit(c.now, command)
	c.submit()
	if command.Claim != nil && len(c.backlog) < maxHeld {
		c.say(&messages.ToClient{Body: &messages.ToClient_Budget{Budget: c.limiter.report()}})
	}
}

// refuseCommand answers the client itself, unless the command may have run through an earlier link.
// Only its runner can tell. An invalid one cannot have, because every connection refuses it.
func (c *connection) refuseCommand(command *messages.Command, refusal *messages.Refusal) {
	c.gateway.config.Stats.Refusals.WithLabelValues(refusal.Code.Label()).Inc()
	switch {
	case command.AgeMs == 0 || refusal.Code == messages.RefusalCode_REFUSAL_CODE_INVALID:
		c.say(&messages.ToClient{Body: &messages.ToClient_Refused{Refused: &messages.Result{
			Id: command.Id, Outcome: messages.Outcome_OUTCOME_REFUSED, Refusal: refusal,
		}}})
	case c.held.refuse(c.now, command, refusal):
		c.submit()
	default:
		c.expel(fmt.Sprintf("over %d repeated commands were refused: repeat only those that have no result", maxRefusedRepeats))
	}
}

// submit sends the character the commands that are due.
func (c *connection) submit() {
	if !c.character.welcomed {
		return
	}
	for submit := range c.held.due(c.now) {
		submit.Connection = c.peer()
		c.tellCharacter(submit)
	}
}
