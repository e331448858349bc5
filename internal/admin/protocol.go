// Package admin owns what operators and backends ask of a cluster over NATS: the requests and their
// answers, the micro service with which every node answers, and a client.
package admin

import (
	"encoding/json"
	"fmt"

	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/messages"
)

// Request is a kind of request that holds a Q and is answered with an A, both as JSON.
type Request[Q, A any] string

// The requests that any node answers.
const (
	Nodes   Request[None, NodeList]        = "nodes"
	Shards  Request[None, ShardList]       = "shards"
	Move    Request[MoveOrder, Moved]      = "move"
	Locate  Request[Who, Location]         = "locate"
	Inspect Request[Who, Profile]          = "inspect"
	Kick    Request[KickOrder, Location]   = "kick"
	Delete  Request[Who, Deleted]          = "delete"
	Parked  Request[None, ParkedList]      = "parked"
	Retry   Request[PostID, PostID]        = "retry"
	Post    Request[BackendPost, Accepted] = "post"
)

// The requests that go to one node. Move may too, if that node runs the shard.
const (
	Status   Request[None, NodeStatus] = "status"
	Drain    Request[None, Drained]    = "drain"
	LogLevel Request[Level, NodeLevel] = "log_level"
)

// subject is where a request goes: to the node with a name, or with "", to any.
func (r Request[Q, A]) subject(cluster messages.Subjects, node string) string {
	switch {
	case string(r) == string(Post):
		return cluster.Post()
	case node == "":
		return cluster.Admin(string(r))
	}
	return cluster.Admin(string(r)) + "." + node
}

// Error is the answer to a request that failed. Its code means what it does in HTTP.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

func errorf(code int, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// None is a request with nothing to say.
type None struct{}

type NodeStatus struct {
	Node   monitor.Node    `json:"node"`
	Shards []monitor.Shard `json:"shards"`
}

type NodeList struct {
	Nodes []Member `json:"nodes"`
}

// Member is a node's report, and where clients reach it.
type Member struct {
	monitor.Node
	UDP  string `json:"udp"`
	HTTP string `json:"http"`
}

type ShardList struct {
	Shards []monitor.Shard `json:"shards"`
	// Silent names the nodes whose shards are missing, because they did not answer.
	Silent []string `json:"silent,omitempty"`
}

type MoveOrder struct {
	Shard string `json:"shard"`
	Node  string `json:"node"`
}

type Moved struct {
	Shard string `json:"shard"`
	From  string `json:"from"`
	To    string `json:"to"`
}

type Drained struct {
	Node string `json:"node"`
}

// Level with no level only asks.
type Level struct {
	Level string `json:"level"`
}

type NodeLevel struct {
	Node  string `json:"node"`
	Level string `json:"level"`
}

type Who struct {
	Character string `json:"character"`
}

type KickOrder struct {
	Character string `json:"character"`
	Reason    string `json:"reason,omitempty"`
}

// Location has no shard or nodes for a character that is offline.
type Location struct {
	Character      string `json:"character"`
	Online         bool   `json:"online"`
	Shard          string `json:"shard,omitempty"`
	ShardNode      string `json:"shard_node,omitempty"`
	CharacterNode  string `json:"character_node,omitempty"`
	ConnectionNode string `json:"connection_node,omitempty"`
}

type Profile struct {
	Location
	Account   string           `json:"account"`
	Epoch     uint64           `json:"epoch"`
	Sheet     json.RawMessage  `json:"sheet"`
	Waypoints map[string][]int `json:"waypoints"`
}

type Deleted struct {
	Character string `json:"character"`
}

type PostID struct {
	Sender string `json:"sender"`
	Number uint64 `json:"number"`
}

type ParkedList struct {
	Posts []ParkedPost `json:"posts"`
	More  bool         `json:"more"`
}

type ParkedPost struct {
	PostID
	To   string `json:"to"`
	Type string `json:"type"`
	// Message is null if the node does not know the type, or if the list has grown too large.
	Message json.RawMessage `json:"message"`
	Reason  string          `json:"reason"`
}

// BackendPost is a post from outside the game. Message is the protobuf JSON of Type.
type BackendPost struct {
	Key     string          `json:"key"`
	To      string          `json:"to"`
	Type    string          `json:"type"`
	Message json.RawMessage `json:"message,omitempty"`
}

// Accepted says that a post with the key is committed. With Duplicate, it was an earlier one.
type Accepted struct {
	Key       string `json:"key"`
	Duplicate bool   `json:"duplicate"`
}
