package keys

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// Ring is the cluster's keys: the first seals tickets, and all of them open tickets. It is safe for
// concurrent use.
type Ring struct {
	path string // empty unless the keys came from a file
	keys atomic.Pointer[[]key]
}

// Parse returns the ring for the text of a key file: one key a line, and comments after '#'.
func Parse(data []byte) (*Ring, error) {
	all, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("key file: %w", err)
	}
	r := &Ring{}
	r.keys.Store(&all)
	return r, nil
}

// Load reads a key file.
func Load(path string) (*Ring, error) {
	all, err := read(path)
	if err != nil {
		return nil, err
	}
	r := &Ring{path: path}
	r.keys.Store(&all)
	return r, nil
}

// LoadOrCreate reads a key file, first making it with a new key if there is none. Only its owner
// can read a file made here.
func LoadOrCreate(path string) (*Ring, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot make the key file %q: %w", path, err)
		}
	}
	return Load(path)
}

// Reload reads the ring's file again, and reports whether its keys or their order changed. After an
// error the ring is as it was. A ring from Parse never changes, nor does one that came from a pipe.
func (r *Ring) Reload() (changed bool, err error) {
	if r.path == "" {
		return false, nil
	}
	if info, err := os.Stat(r.path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return false, nil
	}
	all, err := read(r.path)
	if err != nil {
		return false, err
	}
	old := r.keys.Swap(&all)
	return !slices.EqualFunc(*old, all, func(a, b key) bool { return a.id == b.id }), nil
}

// IDs returns a fingerprint of each key, the sealing key's first. They are safe to publish.
func (r *Ring) IDs() []string {
	all := *r.keys.Load()
	ids := make([]string, len(all))
	for i, k := range all {
		ids[i] = hex.EncodeToString(k.id[:])
	}
	return ids
}

func read(path string) ([]key, error) {
	if _, ok := decodeSecret(path); ok && filepath.Base(path) == path {
		return nil, errors.New("a key was given in place of the key file's path: save it in a file, and name that")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("key file: %w: make one with `waystone keygen`, and give every node a readable copy", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return nil, fmt.Errorf("key file: %w", err)
	}
	all, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("key file %q: %w", path, err)
	}
	return all, nil
}

// create makes the file appear whole or not at all, so that a crash leaves no empty key file.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(Generate() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, keeps the key of a process that got there first.
	if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft.Name(), path) // This file system has no hard links.
}
