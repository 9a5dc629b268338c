package cli

import (
	"os"
	"path/filepath"
	"runtime"
)

// expandPatterns does for *.pdf what the shells of Windows leave to the program.
func expandPatterns(args []string) (paths []string) {
	for _, arg := range args {
		matches, _ := filepath.Glob(arg) // what is no pattern is a name
		if _, err := os.Lstat(arg); err == nil || len(matches) == 0 {
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func filesAtOnce() int { return 2 * runtime.GOMAXPROCS(0) }
