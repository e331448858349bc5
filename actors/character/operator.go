package character

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

var errNoSuchCharacter = errors.New("there is no such character")

// operator waits for the save of a kick.
type operator struct {
	peer    *messages.Peer
	version uint64
}

func (c *character) kick(kick *messages.Kick) {
	why := closed(messages.CloseCode_CLOSE_CODE_KICKED, script.Reason(cmp.Or(kick.GetReason(), "kicked by an operator")))
	if c.online() {
		c.logOut(why)
	}
	c.record.Closed = why
	if kick.GetErase() && c.exists {
		c.erase()
	}
	if version := c.host.Save(); kick.GetReplyTo() != nil && len(c.operators) < maxFormer {
		c.operators = append(c.operators, operator{kick.GetReplyTo(), version})
	}
}

// erase keeps only what the character needs to leave its shard, and that only in memory.
func (c *character) erase() {
	c.exists, c.erased, c.waypoints = false, true, waypoints{}
	c.host.CancelTimers()
	c.host.Env().Stats.Dirty.Set(c.id, 0, time.Time{})
}

func (c *character) answerOperators() {
	c.operators = slices.DeleteFunc(c.operators, func(o operator) bool {
		saved := c.host.Committed() >= o.version
		if saved {
			c.answerOperator(o.peer)
		}
		return saved
	})
}

func (c *character) answerOperator(peer *messages.Peer) {
	profile := &messages.Profile{Character: c.id, Exists: c.exists, Deleted: c.erased, Node: c.host.Lease().Node(), Epoch: c.host.Epoch()}
	if c.exists {
		sheet, _ := c.script.Encoded() // No handler can leave a sheet that cannot be encoded.
		profile.Sheet = &messages.Payload{Type: string(proto.MessageName(c.script.State)), Data: sheet}
		profile.Account, profile.Pages, profile.Online = c.record.GetAccount(), c.waypoints.pages(c.game), c.online()
	}
	if profile.GetOnline() {
		profile.Shard, profile.ConnectionNode = c.record.GetShard(), clustered.NodeName(c.record.GetConnection().GetAddress())
	}
	c.host.SendTo(clustered.PID(peer), profile)
}
