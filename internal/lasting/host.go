package lasting

import (
	"context"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// Host is one load of a lasting actor, as its Body sees it.
type Host struct {
	*shell
	body Body

	epoch, run uint64
	// recovered is when the actor last came back from a crash, if that is recent.
	recovered time.Time
	idleSince time.Time

	saves    saves
	posts    posts
	ledger   ledger
	outgoing outgoing
	incoming incoming
	asks     map[uint64]time.Time // deadlines
	// working ends when the host does. Both are nil until there is slow work.
	working  context.Context
	stopWork context.CancelFunc

	// What a panic is blamed on.
	runningCommand *messages.Run
	runningPost    *messages.Post
}

func newHost(s *shell, loaded *messages.Loaded, record *messages.Record) (*Host, error) {
	h := &Host{shell: s, epoch: loaded.GetEpoch(), run: loaded.GetEpoch()}
	h.saves = saves{issued: loaded.GetVersion(), committed: loaded.GetVersion()}
	h.posts = posts{last: loaded.GetLastPost(), timers: record.GetTimers(), wanted: true}
	h.ledger.restore(record.GetCallers(), s.now)
	handover := record.GetHandover()
	if handover != nil && handover.GetEpoch()+1 == h.epoch {
		h.run = handover.GetRun()
		h.outgoing.restore(handover, s.now)
		h.incoming.restore(handover, s.now)
		if ms := handover.GetRecoveredMs(); ms > 0 {
			h.recovered = s.now.Add(-time.Duration(ms) * time.Millisecond)
		}
	} else if handover = nil; h.epoch > 1 {
		h.recovered = s.now
	}
	var err error
	h.body, err = s.spec.Start(h, Loaded{
		Record: record, SchemaVersion: loaded.GetSchemaVersion(), Pages: loaded.GetPages(),
		Erased: loaded.GetErased(), Handover: handover,
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

func (h *Host) receive(message any) {
	h.Prime(h.body.Script())
	switch msg := message.(type) {
	case *messages.StoreReply:
		h.answered(msg)
		return
	case encoded:
		h.sendSave(msg)
		return
	case clustered.Changed:
		h.saves.retry, h.posts.retry = Retry{}, Retry{}
		h.body.Receive(msg)
		return
	case *messages.Run:
		h.runCommand(msg)
	case *messages.Tell:
		h.told(msg)
	case *messages.Answer:
		h.takeAnswer(msg)
	case worked:
		h.takeWork(msg)
	case *messages.Notices:
		h.takeNotices(msg)
	case *messages.Noticed:
		h.outgoing.confirm(msg, h.run, h.now)
	case *messages.Wake:
		h.posts.wanted = true
	default:
		h.body.Receive(msg)
	}
	h.idleSince = time.Time{}
}

func (h *Host) answered(reply *messages.StoreReply) {
	switch {
	case reply.GetError() != "":
		h.Warn("cannot save yet", "error", reply.GetError())
	case reply.GetSaved() != nil:
		h.saved(reply)
	case reply.GetPosts() != nil || reply.GetPostChanged() != nil:
		h.postsAnswered(reply)
	default:
		h.body.Receive(reply)
	}
}

func (h *Host) advance() time.Time {
	h.Prime(h.body.Script())
	h.Flush()
	next := Earliest(h.expireAsks(), h.body.Advance())
	h.Flush()
	if next = Earliest(next, h.fetchPosts(), h.sendNotices(), h.depart()); h.host != h {
		return time.Time{}
	}
	return Earliest(next, h.save())
}

func (h *Host) stop() {
	if h.stopWork != nil {
		h.stopWork()
	}
	h.body.Stop()
}

// NewScript restores the game's state for the actor, or with nil, starts it empty.
func (h *Host) NewScript(kind *script.Kind, saved *messages.ScriptState, version uint32) (*script.Script, error) {
	s, err := script.New(h.spec.Game, kind, h.Name(), saved, version, h.now)
	if err == nil {
		h.Prime(s)
	}
	return s, err
}

// Prime tells a script the time, and how much it may post.
func (h *Host) Prime(s *script.Script) {
	s.Now, s.Room = time.UnixMilli(h.now.UnixMilli()).UTC(), h.posts.room()
}

// Flush carries out what the game's handlers have asked for so far.
func (h *Host) Flush() {
	s := h.body.Script()
	s.Flush(effects{h})
	if s.TakeChanged() {
		h.Touch()
	}
}

// Name is the actor's name.
func (h *Host) Name() string { return h.lease.Name() }

// Lease is the node's hold on the actor.
func (h *Host) Lease() clustered.Lease { return h.lease }

// Env is what the node's actors share.
func (h *Host) Env() *Env { return &h.spec.Env }

// Logger names the actor in each line.
func (h *Host) Logger() hclog.Logger { return h.logger }

// Now is when the current message was taken.
func (h *Host) Now() time.Time { return h.now }

// Epoch is the number under which this load saves.
func (h *Host) Epoch() uint64 { return h.epoch }

// Run is the epoch at which the actor first started or last came back from a crash.
func (h *Host) Run() uint64 { return h.run }

// Send sends a message to the actor with a name. The message must not be changed afterwards.
func (h *Host) Send(to string, message any) { h.ctx.Send(clustered.Named(to), message) }

// SendTo sends a message to a PID.
func (h *Host) SendTo(to *actor.PID, message any) { h.ctx.Send(to, message) }

// WritePages asks the store to write waypoints. The body gets the StoreReply.
func (h *Host) WritePages(write *messages.WritePages, retry *Retry) {
	h.request(&messages.StoreRequest{Number: h.nextRequest(), Body: &messages.StoreRequest_WritePages{WritePages: write}}, retry)
}

// Unexpected takes what a body has no use for. A message of the game comes from a plain actor, and
// counts as a tell with no sender.
func (h *Host) Unexpected(message any) {
	switch msg := message.(type) {
	case clustered.Changed:
	case proto.Message:
		payload, _ := script.PayloadOf("tell", msg) // Without a payload it finds no handler, and is counted.
		h.told(&messages.Tell{Payload: payload})
	default:
		h.countDrop("unexpected")
	}
}
