package script

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// Groups declares the gameplay actor behind each group. Its state is the members who are online.
func Groups() (*Actors, error) {
	groups := &Actors{
		Kind: &Kind{Label: "a group", State: (&messages.Group{}).ProtoReflect().Type(), MaxState: MaxActorState},
		Bind: func(s *Script) any { return s.State },
	}
	return groups, groups.Handle(messages.CallKind_CALL_KIND_POST, &Handler{
		Type: (&messages.Membership{}).ProtoReflect().Type(),
		Run: func(host any, from Origin, message proto.Message) error {
			return setListening(host.(*messages.Group), from.Sender, message.(*messages.Membership).GetListening())
		},
	})
}

func setListening(group *messages.Group, character string, listening bool) error {
	switch at, was := slices.BinarySearch(group.GetListeners(), character); {
	case listening == was:
	case was:
		group.Listeners = slices.Delete(group.Listeners, at, at+1)
	case len(group.GetListeners()) >= maxListeners:
		return fmt.Errorf("the group has %d members online", maxListeners)
	default:
		group.Listeners = slices.Insert(group.Listeners, at, character)
	}
	return nil
}
