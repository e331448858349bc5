package client

import (
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Client is one player's login. Its methods are safe from any goroutine, and only Close waits for
// the network.
type Client struct {
	options   Options
	callbacks *callbacks
	traffic   traffic
	dialer    dialer             // for Connect, and then for the one goroutine that resumes
	dialing   context.Context    // ends when no new link is wanted any more
	hangUp    context.CancelFunc // ends dialing
	workers   sync.WaitGroup     // every goroutine but that of the callbacks
	ready     chan struct{}      // closed once there are a spawn and a snapshot
	ended     chan struct{}      // closed once err is set
	done      chan struct{}

	mu       sync.Mutex
	err      error
	leaving  bool  // Goodbye is on its way
	line     *line // nil until the first Welcome
	timer    *time.Timer
	resume   resumption
	counters counters
	budget   budget

	// What the character has delivered.
	character string
	cursor    cursor
	spawn     *Spawn
	sheet     []byte
	waypoints waypoints

	// What the player sees.
	view            *messages.View // the newest accepted, on any link
	next, shown     *timeline      // that of view, and the newest that has a snapshot
	buffering       bool           // the game draws interpolated pictures
	drawn, examined onlooker       // of Picture and of Latest
	snapshotQueued  bool
	tellSnapshot    func()

	// What the player does.
	inputs    snapshot.InputQueue
	lastInput uint32
	pending   pending

	body, packet []byte // reused for each packet
}

// Spawn is what a character has as it enters the game.
type Spawn struct {
	// Client is the one that Connect is about to return, for callbacks that run before it does.
	Client    *Client
	Character string
	// Waypoints lists the unlocked ones by scene, in rising order.
	Waypoints map[string][]int

	sheet []byte
}

// Sheet reads the character's sheet as it was at the spawn.
func (s Spawn) Sheet(into proto.Message) error { return readSheet(s.sheet, into) }

// Sheet reads the character's sheet as it is now. When a call is done, the sheet has the changes
// that were delivered before its result.
func (c *Client) Sheet(into proto.Message) error {
	c.mu.Lock()
	sheet := c.sheet
	c.mu.Unlock()
	return readSheet(sheet, into)
}

func readSheet(sheet []byte, into proto.Message) error {
	if err := proto.Unmarshal(sheet, into); err != nil {
		return fmt.Errorf("the sheet is not a %s: %w", proto.MessageName(into), err)
	}
	return nil
}

// Character returns the id of the player's character.
func (c *Client) Character() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.character
}

// Waypoints returns those of a scene that the character has unlocked, and those of them that the
// database has committed, each in rising order.
func (c *Client) Waypoints(scene string) (unlocked, saved []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waypoints.list(scene)
}

// View returns the newest view. Pictures show the one before until its first snapshot has come.
func (c *Client) View() View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.next.view
}

// Picture returns what to draw at a time, normally time.Now(): the world a little in the past,
// moving smoothly between snapshots. When they stop coming it holds still. It is never nil.
//
// Snapshots are buffered only from the first call on, so the picture holds still for the first
// Options.InterpolationDelay.
func (c *Client) Picture(now time.Time) *Picture {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffering = true
	p := c.shown.picture(now)
	c.drawn.compare(p)
	return p
}

// Latest returns the newest snapshot as it came. It is never nil.
func (c *Client) Latest() *Picture {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.shown.latest()
	c.examined.compare(p)
	return p
}

// Self returns the player's entity in the newest snapshot, without the cost of a whole Picture.
// Its Entered and Teleported are false.
func (c *Client) Self() Entity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.self()
}

// Done is closed once the login has ended and the last callback has returned.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err is nil while the login lasts. Then it is ErrClosed after Close, a *CloseError if the server
// ended it, or an error that wraps ErrUnreachable.
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close logs the player out, waits briefly for the node to confirm that, and frees the client's
// sockets. Calls that have no result end with ErrUnknown. Callbacks that were due still run; Done
// says when they have. Closing twice is harmless.
func (c *Client) Close() {
	select {
	case <-c.ended:
	case <-time.After(c.sayGoodbye()):
	}
	c.mu.Lock()
	c.end(ErrClosed)
	c.mu.Unlock()
	c.workers.Wait()
}

// end finishes the login. The first cause stands.
func (c *Client) end(cause error) {
	if c.err != nil {
		return
	}
	if c.leaving {
		cause = ErrClosed
	}
	c.err = cause
	c.hangUp()
	if c.line != nil {
		c.timer.Stop()
		c.line.drop(cause)
	}
	c.pending.abandon(cause)
	c.callbacks.close()
	close(c.ended)
}
