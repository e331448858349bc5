package connection

import (
	"fmt"
	"maps"
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/messages"
)

// door decides which tickets get a link.
type door struct {
	capacity   int
	shut       bool
	characters map[string]*visitor // those with links, or with a pace that has yet to refill
}

type visitor struct {
	links int
	pace  bucket
}

// refusal says why a ticket gets no link on a node that has so many, with a label for the figures.
// It is nil for a ticket that gets one, and charges nothing.
func (d *door) refusal(now time.Time, ticket keys.Ticket, links int, isolated bool) (closed *messages.Closed, label string) {
	v := d.characters[ticket.Character]
	switch {
	case d.shut:
		return unavailable("this node is stopping: try another"), "draining"
	case isolated:
		return unavailable("this node is cut off from its cluster: try another"), "isolated"
	case ticket.Login == 0 && links >= d.capacity:
		return &messages.Closed{
			Code:   messages.CloseCode_CLOSE_CODE_REFUSED,
			Reason: fmt.Sprintf("this node is full, with %d connections: try again later", links),
		}, "full"
	case float64(links) >= float64(d.capacity)*(1+resumeHeadroom):
		return unavailable("this node is full: try another"), "full"
	case v != nil && (v.links >= maxLinksPerCharacter || !v.pace.has(now, 1)):
		return unavailable("this character has connected too often: wait a second"), "too_many_links"
	}
	return nil, ""
}

func (d *door) enter(now time.Time, character string) {
	v := d.characters[character]
	if v == nil {
		v = &visitor{pace: fullBucket(now, linksPerSecond, linkBurst)}
		d.characters[character] = v
	}
	v.links++
	v.pace.spend(1)
}

func (d *door) leave(character string) { d.characters[character].links-- }

// prune forgets the characters that a new entry would describe as well.
func (d *door) prune(now time.Time) {
	maps.DeleteFunc(d.characters, func(_ string, v *visitor) bool { return v.links == 0 && v.pace.has(now, linkBurst) })
}

// unavailable ends a link, but not its login.
func unavailable(reason string) *messages.Closed {
	return &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, Reason: reason}
}
