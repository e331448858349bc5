package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/waystone-engine/waystone/messages"
)

type pageKey struct {
	character, scene string
	index            uint32
}

// pageRow is a row of character_waypoints. SQL has only signed integers, so bit 63 is the sign.
type pageRow struct {
	pageKey
	bits int64
}

// writePagesSQL ORs rows in, except an erased character's, and returns them as they then are.
func (d *dialect) writePagesSQL() string {
	return `INSERT INTO character_waypoints (character_id, scene, page, bits)
		SELECT character_id, scene, page, bits FROM (` + d.pageRows + `) AS given
		WHERE (SELECT 1 FROM actors WHERE erased = given.character_id LIMIT 1) IS NULL
		ON CONFLICT (character_id, scene, page) DO UPDATE SET bits = character_waypoints.bits | excluded.bits
		RETURNING character_id, scene, page, bits`
}

// writePages writes the pages of many characters in one statement.
func writePages(ctx context.Context, t tx, jobs []job) error {
	// The lock comes in a statement of its own, so that the write sees any erasure that it waited for.
	if err := t.exec(ctx, t.shareWaypoints); err != nil {
		return err
	}
	rows := mergePages(jobs)
	stored := make(map[pageKey]uint64, len(rows))
	var row pageRow
	err := t.each(ctx, []any{&row.character, &row.scene, &row.index, &row.bits},
		func() { stored[row.pageKey] = uint64(row.bits) }, t.writePagesSQL(), t.pageArgs(rows)...)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.Reply.Body = &messages.StoreReply_PagesWritten{PagesWritten: confirmWritten(j.request.GetWritePages(), stored)}
	}
	return nil
}

// confirmWritten confirms only the bits of a request that the database says it holds.
func confirmWritten(write *messages.WritePages, stored map[pageKey]uint64) *messages.PagesWritten {
	written := &messages.PagesWritten{}
	for _, page := range write.GetPages() {
		if bits := page.GetBits() & stored[pageKey{write.GetCharacter(), page.GetScene(), page.GetIndex()}]; bits != 0 {
			written.Pages = append(written.Pages, &messages.Page{Scene: page.GetScene(), Index: page.GetIndex(), Bits: bits})
		}
	}
	return written
}

// mergePages returns one row for each page that has bits, since a statement may touch a row only
// once. They are sorted, so that two workers lock them in the same order.
func mergePages(jobs []job) []pageRow {
	merged := make(map[pageKey]uint64, len(jobs))
	for _, j := range jobs {
		write := j.request.GetWritePages()
		for _, page := range write.GetPages() {
			if page.GetBits() != 0 {
				merged[pageKey{write.GetCharacter(), page.GetScene(), page.GetIndex()}] |= page.GetBits()
			}
		}
	}
	rows := make([]pageRow, 0, len(merged))
	for key, bits := range merged {
		rows = append(rows, pageRow{key, int64(bits)})
	}
	slices.SortFunc(rows, func(a, b pageRow) int {
		return cmp.Or(strings.Compare(a.character, b.character), strings.Compare(a.scene, b.scene), cmp.Compare(a.index, b.index))
	})
	return rows
}

func (t tx) readPages(ctx context.Context, character string) (pages []*messages.Page, err error) {
	var row pageRow
	err = t.each(ctx, []any{&row.scene, &row.index, &row.bits}, func() {
		pages = append(pages, &messages.Page{Scene: row.scene, Index: row.index, Bits: uint64(row.bits)})
	}, `SELECT scene, page, bits FROM character_waypoints WHERE character_id = $1 ORDER BY scene, page`, character)
	return pages, err
}

// erase deletes a character's waypoints for good. It first waits for the page writes that are under
// way, whose rows it could not yet see; later ones see the mark.
func (t tx) erase(ctx context.Context, actor, character string) error {
	if err := t.exec(ctx, t.seizeWaypoints); err != nil {
		return err
	}
	if err := t.exec(ctx, `UPDATE actors SET erased = $2 WHERE name = $1`, actor, character); err != nil {
		return err
	}
	return t.exec(ctx, `DELETE FROM character_waypoints WHERE character_id = $1`, character)
}
