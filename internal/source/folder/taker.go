package folder

import "path/filepath"

// TakesFrom implements [component.Taker].
func (s *source) TakesFrom(dir string) bool {
	below, err := filepath.Rel(s.root, dir)
	return err == nil && (below == "." || s.Subfolders && filepath.IsLocal(below))
}
