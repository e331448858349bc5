package messages

import (
	"hash/fnv"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// The kinds of actor that every game has. An actor's name is its kind, a slash, and a name within
// the kind, such as "character/ada", "shard/arena/3" or "director/arena".
const (
	KindCharacter = "character"
	KindShard     = "shard"
	KindDirector  = "director"
	KindGroup     = "group"
	// KindBackend is the sender of a post from outside the game. No actor has it.
	KindBackend = "backend"
	// KindProbe is the row that the last node writes, to see that it can save before it stops.
	KindProbe = "probe"
)

// BuiltInKinds lists the names that a game's own kinds cannot have.
func BuiltInKinds() []string {
	return []string{KindCharacter, KindShard, KindDirector, KindGroup, KindBackend, KindProbe}
}

// IsNumbered tells a shard's instance that a director chose, such as "3", from one that a game named.
func IsNumbered(instance string) bool {
	_, err := strconv.ParseUint(instance, 10, 32)
	return err == nil
}

// TypeID is a message type's id on a client's link: the 32-bit FNV-1a hash of its full name.
func TypeID(name protoreflect.FullName) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // A hash never fails.
	return hash.Sum32()
}
