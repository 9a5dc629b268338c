package component

// Taker is a source that removes files from folders of this machine.
type Taker interface {
	// TakesFrom reports whether files in dir, an absolute path, could be among them.
	TakesFrom(dir string) bool
}
