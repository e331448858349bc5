package world

import (
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Simulate makes an empty world for the framework to drive. A game never calls it.
func Simulate(scene *script.Scene, s *script.Script) script.Simulation {
	w := &World{script: s, scene: scene, byID: map[EntityID]*Entity{}, players: map[string]*Player{}}
	depth := 1
	if scene.HasClaims() {
		depth += int(scene.Public.GetMaxRewindMs()*scene.Public.GetTickRate()/1000) + 2
	}
	w.history.ticks = make([][]body, depth)
	if scene.Input != nil {
		w.input = scene.Input.New().Interface()
	}
	s.Host = scene.Bind(s, w)
	return simulation{w}
}

// simulation holds the methods that the shard needs and a game must not see.
type simulation struct{ w *World }

func (s simulation) Enter(enter *messages.Enter) (EntityID, error) {
	w, p := s.w, s.w.players[enter.GetCharacter()]
	if p != nil && (enter.GetVisit() < p.visit || enter.GetLogin() < p.login) {
		return 0, script.ErrStale
	}
	if p != nil && enter.GetVisit() == p.visit {
		if enter.GetLogin() > p.login {
			p.login, p.inputs = enter.GetLogin(), inputQueue{}
		}
		p.inert = false
		p.merge(enter.GetPages())
		return p.id, nil
	}
	if p == nil && (len(w.players) >= w.scene.Capacity || len(w.byID) >= maxEntities) {
		return 0, script.ErrFull
	}
	s.Leave(&messages.Leave{Character: enter.GetCharacter(), Visit: enter.GetVisit()})
	return w.arrive(enter)
}

func (w *World) arrive(enter *messages.Enter) (EntityID, error) {
	sheet := w.script.Game.Characters.State.New().Interface()
	if err := proto.Unmarshal(enter.GetSheet(), sheet); err != nil {
		return 0, err
	}
	p := w.addPlayer(enter.GetCharacter(), enter.GetVisit(), enter.GetLogin(), w.nextID())
	p.Pos, p.returning = vecOf(enter.GetPosition()), enter.GetPosition() != nil
	p.merge(enter.GetPages())
	if w.scene.OnEnter != nil {
		w.script.Touch()
		w.scene.OnEnter(w.script.Host, p, sheet)
	}
	return p.id, nil
}

func (w *World) addPlayer(character string, visit, login uint64, id EntityID) *Player {
	p := &Player{address: Character(character), visit: visit, login: login}
	p.player = p
	w.add(&p.Entity, id)
	w.players[character] = p
	return p
}

func (s simulation) Leave(leave *messages.Leave) *messages.Left {
	w, p := s.w, s.w.players[leave.GetCharacter()]
	left := &messages.Left{Visit: leave.GetVisit()}
	if p == nil || p.visit > leave.GetVisit() {
		return left
	}
	if w.scene.OnLeave != nil {
		w.script.Touch()
		w.scene.OnLeave(w.script.Host, p)
	}
	delete(w.players, leave.GetCharacter())
	w.remove(&p.Entity)
	if left.Pages = p.unsaved(); p.Pos.IsFinite() {
		left.Position = vectorOf(p.Pos)
	}
	return left
}

func (s simulation) Unlocked(unlocked *messages.Unlocked) {
	if p := s.w.players[unlocked.GetCharacter()]; p != nil {
		p.merge(unlocked.GetPages())
	}
}

func (s simulation) Input(in snapshot.Input) {
	if e := s.w.byID[in.Entity]; e != nil && e.player != nil && e.player.login == in.Login && !e.player.inert {
		e.player.inputs.push(in.Number, in.Data)
	}
}

func (s simulation) Run(call *messages.Call) (proto.Message, error) {
	var from script.Origin
	if call.GetKind() == messages.CallKind_CALL_KIND_COMMAND {
		p, ok := s.w.Player(Address(call.GetSender()))
		if !ok {
			return nil, script.ErrNotHere
		}
		from.Player = p
		if handler := s.w.scene.Handler(call.GetKind(), call.GetPayload().GetType()); handler != nil && handler.Claim {
			from.Past = s.w.view(call.GetClaimTick(), p.id)
		}
	}
	return s.w.script.Run(call, from)
}

func (s simulation) Players() int { return len(s.w.players) }

func (s simulation) Entities() int { return len(s.w.byID) }

func (s simulation) Visit(character string) (visit uint64, inert bool) {
	if p := s.w.players[character]; p != nil {
		return p.visit, p.inert
	}
	return 0, false
}

func (s simulation) Visits() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, e := range s.w.entities {
			if e.player != nil && !e.removed && !yield(e.player.address.Name()) {
				return
			}
		}
	}
}

func (s simulation) Unsaved(all bool) iter.Seq2[string, []*messages.Page] {
	return func(yield func(string, []*messages.Page) bool) {
		players := s.w.unlockers
		s.w.unlockers = nil
		if all {
			players = nil
			for _, e := range s.w.entities {
				if e.player != nil && (e.player.unlocking || e.player.waypoints.IsDirty()) {
					players = append(players, e.player)
				}
			}
		}
		for _, p := range players {
			p.unlocking = false
		}
		for _, p := range players {
			if p.waypoints.IsDirty() && !yield(p.address.Name(), p.unsaved()) {
				return
			}
		}
	}
}

func (s simulation) InvalidInputs() int {
	invalid := s.w.invalidInputs
	s.w.invalidInputs = 0
	return invalid
}
