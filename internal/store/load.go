package store

import (
	"context"

	"github.com/waystone-engine/waystone/messages"
)

const loadedColumns = `epoch, version, schema_version, last_post, erased IS NOT NULL`

// load raises the epoch by compare-and-swap. The same statement reads the state, and locks the row
// until the waypoints are read, so no save of an older owner can come between.
func (t tx) load(ctx context.Context, load *messages.Load) (*messages.Loaded, error) {
	loaded := &messages.Loaded{}
	into := []any{&loaded.Epoch, &loaded.Version, &loaded.SchemaVersion, &loaded.LastPost, &loaded.Erased, &loaded.Record}

	raise := `UPDATE actors SET epoch = $3, token = $2 WHERE name = $1 AND epoch + 1 = $3 AND token <> $2`
	if load.GetExpectedEpoch() == 0 {
		raise = `INSERT INTO actors (name, token, epoch) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	}
	owner, err := t.row(ctx, into, raise+` RETURNING `+loadedColumns+`, record`,
		load.GetActor(), load.GetToken(), int64(load.GetExpectedEpoch())+1)
	if err == nil && !owner {
		// Either this activation has loaded before, or it expected the wrong epoch.
		_, err = t.row(ctx, append(into, &owner),
			`SELECT `+loadedColumns+`, CASE WHEN token = $2 THEN record END, token = $2 FROM actors WHERE name = $1`,
			load.GetActor(), load.GetToken())
	}
	if !owner {
		return &messages.Loaded{Stale: true, Epoch: loaded.GetEpoch()}, err
	}
	if err == nil && load.GetCharacter() != "" {
		loaded.Pages, err = t.readPages(ctx, load.GetCharacter())
	}
	return loaded, err
}
