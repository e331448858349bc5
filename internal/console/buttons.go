package console

import (
	"context"
	"encoding/json"
	"mime"
	"net/http"
)

// Controls is what the buttons do. An error's text is shown on the page.
type Controls interface {
	Panel() Panel
	AddNode(ctx context.Context) error
	Drain(ctx context.Context, node string) error
	Kill(node string) error
	AddBots(scenario string, count int) error
	StopBots()
}

// Panel says which buttons can be pressed.
type Panel struct {
	// Local names the nodes of this process, which alone can be killed.
	Local     []string   `json:"local"`
	Scenarios []Scenario `json:"scenarios"`
	Bots      int        `json:"bots"`
	// BotsError is why the last bots stopped by themselves, if they did.
	BotsError string `json:"bots_error"`
	// Play is the URL of the game's page, if it has one.
	Play string `json:"play"`
}

// Scenario is one way for bots to play.
type Scenario struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

func (c *Console) panel(w http.ResponseWriter, _ *http.Request) {
	answer := struct {
		Cluster string `json:"cluster"`
		Panel   *Panel `json:"panel"`
	}{Cluster: string(c.config.Cluster)}
	if c.config.Controls != nil {
		answer.Panel = new(c.config.Controls.Panel())
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // A page that has left needs no answer.
}

func (c *Console) press(w http.ResponseWriter, r *http.Request) {
	controls := c.config.Controls
	if controls == nil {
		http.Error(w, "only a node that runs its own NATS has buttons: use the waystone tool", http.StatusNotFound)
		return
	}
	// A form cannot send this type, so even a browser that names no origin sends it only for our own page.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		http.Error(w, "send application/json", http.StatusUnsupportedMediaType)
		return
	}
	var order struct {
		Node, Scenario string
		Count          int
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&order)
	if err != nil {
		http.Error(w, "the request is not valid: "+err.Error(), http.StatusBadRequest)
		return
	}
	switch r.PathValue("button") {
	case "add-node":
		err = controls.AddNode(r.Context())
	case "drain":
		err = controls.Drain(r.Context(), order.Node)
	case "kill":
		err = controls.Kill(order.Node)
	case "add-bots":
		err = controls.AddBots(order.Scenario, order.Count)
	case "stop-bots":
		controls.StopBots()
	default:
		http.Error(w, "there is no such button", http.StatusNotFound)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
