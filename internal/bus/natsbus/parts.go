package natsbus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/waystone-engine/waystone/internal/bus"
)

// A message that is too large for the server cannot simply be cut up, because a queue group would
// spread its parts over several subscribers. An empty offer goes in its place. Whoever gets the offer
// names a subject of its own, and the sender pushes the parts there. Both private subjects begin with
// the message's subject and partToken, which is all that permissions have to allow on both sides.
const (
	partToken    = ".~part."
	offerHeader  = "Waystone-Offer"
	sizeHeader   = "Waystone-Size"
	statusHeader = "Status"
)

func (c *Conn) offer(m bus.Message) error {
	size := int64(len(m.Data))
	if c.offered.Add(size) > maxOffered {
		c.offered.Add(-size)
		return fmt.Errorf("large messages of more than %d bytes in all already wait for a subscriber", maxOffered)
	}
	data, id := slices.Clone(m.Data), rand.Text()
	takers, err := c.nats.SubscribeSync(m.Subject + partToken + id)
	if err != nil {
		c.offered.Add(-size)
		return err
	}
	withdraw := sync.OnceFunc(func() {
		_ = takers.Unsubscribe()
		c.offered.Add(-size)
	})
	header := nats.Header{offerHeader: {id}, sizeHeader: {strconv.Itoa(len(data))}}
	if err := c.nats.PublishMsg(&nats.Msg{Subject: m.Subject, Reply: m.Reply, Header: header}); err != nil {
		withdraw()
		return err
	}
	go func() {
		defer withdraw()
		c.serve(takers, m.Subject+partToken, data)
	}()
	return nil
}

// serve pushes the data to each taker that asks in time.
func (c *Conn) serve(takers *nats.Subscription, prefix string, data []byte) {
	end := time.Now().Add(offerLife)
	for wait := offerLife; time.Now().Before(end); wait = offerLinger {
		taker, err := takers.NextMsg(wait)
		if err != nil {
			return
		}
		if !strings.HasPrefix(taker.Reply, prefix) {
			continue
		}
		for part := range slices.Chunk(data, int(max(1, min(partSize, c.nats.MaxPayload())))) {
			if c.nats.Publish(taker.Reply, part) != nil {
				return
			}
		}
	}
}

// take fetches an offered message. It holds up its subscription, which keeps the messages in order
// and the memory to one message. NATS neither repeats nor reorders, so a lost part shows as a shortfall.
func (c *Conn) take(offer *nats.Msg) ([]byte, error) {
	size, id, err := parseOffer(offer.Header)
	if err != nil {
		return nil, err
	}
	parts, err := c.nats.SubscribeSync(offer.Subject + partToken + rand.Text())
	if err != nil {
		return nil, err
	}
	defer func() { _ = parts.Unsubscribe() }()
	if err := c.nats.PublishRequest(offer.Subject+partToken+id, parts.Subject, nil); err != nil {
		return nil, err
	}
	var data []byte
	for end := time.Now().Add(takeTimeout); len(data) < size && time.Now().Before(end); {
		part, err := parts.NextMsg(partTimeout)
		if err != nil {
			return nil, fmt.Errorf("after %d of %d bytes: %w", len(data), size, err)
		}
		data = append(slices.Grow(data, size-len(data)), part.Data...)
	}
	if len(data) != size {
		return nil, fmt.Errorf("got %d bytes where %d were offered", len(data), size)
	}
	return data, nil
}

func parseOffer(header nats.Header) (size int, id string, err error) {
	id = header.Get(offerHeader)
	size, err = strconv.Atoi(header.Get(sizeHeader))
	if err != nil || size <= 0 || size > bus.MaxMessage || bus.CheckName("offer", id) != nil {
		return 0, "", errors.New("the offer is malformed")
	}
	return size, id, nil
}
