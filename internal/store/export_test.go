package store

import "context"

// WriteDirectly runs the statement that writes pages, with nothing around it: it sets some bits in
// the first page of each character.
func (s *Store) WriteDirectly(ctx context.Context, characters []string, bits int64) error {
	rows := make([]pageRow, len(characters))
	for i, character := range characters {
		rows[i] = pageRow{pageKey{character, "wilds", 0}, bits}
	}
	_, err := s.db.ExecContext(ctx, s.dialect.writePagesSQL(), s.dialect.pageArgs(rows)...)
	return err
}
