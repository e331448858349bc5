package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNewRefusesWhatItCannotDoAndWritesNothing(t *testing.T) {
	parent := t.TempDir()
	if err := os.WriteFile(filepath.Join(parent, "notes.txt"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	fresh := filepath.Join(parent, "game")
	for cause, options := range map[string]Options{
		"is not empty":            {Dir: parent},
		"is not a valid name":     {Dir: filepath.Join(parent, "my game")},
		"cannot be a module":      {Dir: fresh, Module: "go"},
		"it is Waystone's own":    {Dir: fresh, Module: waystoneModule + "/game"},
		"neither a folder that":   {Dir: fresh, Source: parent},
		"name a new or empty":     {Dir: filepath.Join(parent, "notes.txt"), Name: "game"},
		"folder's name is empty:": {},
	} {
		if _, err := New(t.Context(), options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %v, want %q", options, err, cause)
		}
	}
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("the folder now holds %v", entries)
	}
}

func TestANewGameHasItsOwnNameAndModule(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "two words")
	if _, err := New(t.Context(), Options{Dir: dir, Name: "quest", Module: "example.com/studio/quest"}); err != nil {
		t.Fatal(err)
	}
	rules, _ := os.ReadFile(filepath.Join(dir, "game", "game.go"))
	if text := string(rules); !strings.Contains(text, `Name: "quest"`) || !strings.Contains(text, `"example.com/studio/quest/pb"`) || strings.Contains(text, templateName) {
		t.Errorf("its rules are:\n%s", text)
	}
}

func TestGenerateNamesTheLineOfAMistake(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pb")
	if err := write(dir, map[string][]byte{"game.proto": []byte("\ufeffsyntax = \"proto3\";\r\nmessage Sheet {\r\n  money gold = 1;\r\n}\r\n")}); err != nil {
		t.Fatal(err)
	}
	if err := Generate(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "game.proto:3:") {
		t.Errorf("got %v", err)
	}
}
