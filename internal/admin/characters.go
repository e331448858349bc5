package admin

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"net/http"
	"strings"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/text/unicode/norm"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// characterID spells a name as a login does, so that it is the same from every keyboard.
func characterID(name string) string { return norm.NFC.String(name) }

// find returns the profile of a character that exists, or did.
func (s *Service) find(ctx context.Context, name string) (*messages.Profile, error) {
	if err := script.CheckName("character", name); err != nil {
		return nil, errorf(http.StatusBadRequest, "%v", err)
	}
	profile, err := s.config.Node.Inspect(ctx, characterID(name))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot reach character %q: %w", name, err)
	case profile.GetDeleted():
		return profile, errorf(http.StatusGone, "character %q was deleted", name)
	case !profile.GetExists():
		return nil, errorf(http.StatusNotFound, "there is no character %q: give a guest's name, or ACCOUNT:NAME", name)
	}
	return profile, nil
}

func (s *Service) locationOf(ctx context.Context, profile *messages.Profile) Location {
	at := Location{Character: profile.GetCharacter(), Online: profile.GetOnline()}
	if at.Online {
		at.Shard = strings.TrimPrefix(profile.GetShard(), messages.KindShard+"/")
		at.CharacterNode, at.ConnectionNode = profile.GetNode(), profile.GetConnectionNode()
	}
	if at.Shard != "" {
		at.ShardNode, _ = s.nodeOf(ctx, at.Shard) // The rest is worth having without it.
	}
	return at
}

func (s *Service) locate(ctx context.Context, who Who) (Location, error) {
	profile, err := s.find(ctx, who.Character)
	if err != nil {
		return Location{}, err
	}
	return s.locationOf(ctx, profile), nil
}

func (s *Service) inspect(ctx context.Context, who Who) (Profile, error) {
	profile, err := s.find(ctx, who.Character)
	if err != nil {
		return Profile{}, err
	}
	waypoints := map[string][]int{}
	for _, page := range profile.GetPages() {
		for rest := page.GetUnlocked(); rest != 0; rest &= rest - 1 {
			waypoints[page.GetScene()] = append(waypoints[page.GetScene()], int(page.GetIndex())*64+bits.TrailingZeros64(rest))
		}
	}
	return Profile{
		Location: s.locationOf(ctx, profile), Account: profile.GetAccount(), Epoch: profile.GetEpoch(),
		Sheet: payloadJSON(profile.GetSheet()), Waypoints: waypoints,
	}, nil
}

// kick answers with where the character was.
func (s *Service) kick(ctx context.Context, order KickOrder) (Location, error) {
	was, err := s.locate(ctx, Who{order.Character})
	if err != nil {
		return Location{}, err
	}
	reason := order.Reason
	if reason != "" {
		reason = script.Reason(reason)
	}
	s.config.Logger.Info("an operator kicks a character", "character", hclog.Quote(was.Character), "reason", hclog.Quote(reason))
	if _, err := s.config.Node.Kick(ctx, was.Character, reason, false); err != nil {
		return Location{}, fmt.Errorf("the kick of %q is not saved yet: %w", was.Character, err)
	}
	return was, nil
}

// delete may be repeated. It asks even a character that says that it is deleted, which may not be saved yet.
func (s *Service) delete(ctx context.Context, who Who) (Deleted, error) {
	profile, err := s.find(ctx, who.Character)
	if err != nil && !profile.GetDeleted() {
		return Deleted{}, err
	}
	id := profile.GetCharacter()
	s.config.Logger.Warn("an operator deletes a character", "character", hclog.Quote(id))
	if _, err := s.config.Node.Kick(ctx, id, "this character was deleted", true); err != nil {
		return Deleted{}, fmt.Errorf("the deletion of %q is not saved yet, so ask again: %w", id, err)
	}
	return Deleted{id}, nil
}

// payloadJSON returns nil, which encodes as null, for a message that this node cannot read.
func payloadJSON(payload *messages.Payload) json.RawMessage {
	known, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(payload.GetType()))
	if err != nil {
		return nil
	}
	message := known.New().Interface()
	if proto.Unmarshal(payload.GetData(), message) != nil {
		return nil
	}
	data, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return nil
	}
	return data
}
