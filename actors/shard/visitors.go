package shard

import (
	"errors"
	"maps"
	"time"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// visitors is what the shard knows of characters beyond their players.
type visitors struct {
	// doubted are the characters that must confirm their visits.
	doubted map[string]bool
	// departed holds the answer to each recent Leave.
	departed map[string]departure
	censusAt time.Time
}

type departure struct {
	left *messages.Left
	at   time.Time
}

func (s *shard) sendTo(character string, message any) {
	s.host.Send(string(world.Character(character)), message)
}

func (s *shard) enter(enter *messages.Enter) {
	character := enter.GetCharacter()
	entered := &messages.Entered{Place: &messages.Place{Shard: s.name, Visit: enter.GetVisit()}}
	if enter.GetVisit() <= s.visitors.departed[character].left.GetVisit() {
		entered.Over = true
		s.sendTo(character, entered)
		return
	}
	before, _ := s.world.Visit(character)
	s.recorder.Step(&messages.ReplayStep{Body: &messages.ReplayStep_Enter{Enter: enter}})
	entity, err := s.world.Enter(enter)
	if entered.Full = errors.Is(err, script.ErrFull); err != nil && !entered.GetFull() {
		return
	}
	if err == nil {
		entered.Place.Run, entered.Place.Entity, entered.Place.Scene = s.host.Run(), entity, s.scene.Public
		delete(s.visitors.doubted, character)
	}
	s.sendTo(character, entered)
	if before != enter.GetVisit() {
		s.sendCensus(character)
	}
}

func (s *shard) leave(leave *messages.Leave) {
	v, character := &s.visitors, leave.GetCharacter()
	if known := v.departed[character].left; known.GetVisit() == leave.GetVisit() && known != nil {
		s.sendTo(character, known)
		return
	}
	s.recorder.Step(&messages.ReplayStep{Body: &messages.ReplayStep_Leave{Leave: leave}})
	left := s.world.Leave(leave)
	left.Shard = s.name
	if v.departed == nil || len(v.departed) >= maxDeparted {
		v.departed = map[string]departure{}
	}
	if leave.GetVisit() > v.departed[character].left.GetVisit() {
		v.departed[character] = departure{left, s.host.Now()}
	}
	s.sendTo(character, left)
	s.sendCensus("")
}

// doubtPlayers has every character confirm its visit, which also starts it if its node is gone.
func (s *shard) doubtPlayers() {
	s.visitors.doubted = map[string]bool{}
	for character := range s.world.Visits() {
		s.visitors.doubted[character] = true
	}
	s.reportAt = time.Time{}
}

func (s *shard) checkPlayers() {
	v, now := &s.visitors, s.host.Now()
	for character := range v.doubted {
		if visit, _ := s.world.Visit(character); visit == 0 {
			delete(v.doubted, character)
		} else {
			s.sendTo(character, &messages.Check{Shard: s.name, Visit: visit})
		}
	}
	maps.DeleteFunc(v.departed, func(_ string, d departure) bool { return now.Sub(d.at) > departedLife })
	if !now.Before(v.censusAt) {
		s.sendCensus("")
	}
}

func (s *shard) sendCensus(arrived string) {
	players := s.world.Players()
	s.visitors.censusAt = s.host.Now().Add(censusEvery)
	s.host.Lease().SetLoad(baseLoad + players)
	if messages.IsNumbered(s.instance) {
		s.host.Send(messages.KindDirector+"/"+s.scene.Public.GetName(), &messages.Census{Instance: s.instance, Players: uint32(players), Arrived: arrived})
	}
}

// sendUnlocks sends new unlocks to their characters, or all that are not yet saved.
func (s *shard) sendUnlocks(all bool) {
	for character, pages := range s.world.Unsaved(all) {
		s.sendTo(character, &messages.Unlock{Shard: s.name, Pages: pages})
	}
}
