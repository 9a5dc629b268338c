package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var assignment = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=\s*(?:"(.*)"|'(.*)'|(.*))$`)

// LoadEnvironment sets the variables of NAME.env beside the configuration NAME.yaml,
// but for those that are set already. A service and the commands beside it so get
// the same secrets. Whoever may not read the file goes without them.
func LoadEnvironment(configuration string) error {
	path := strings.TrimSuffix(configuration, filepath.Ext(configuration)) + ".env"
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	variables, err := parseEnvironment(text)
	for name, value := range variables {
		if _, set := os.LookupEnv(name); !set && err == nil {
			err = os.Setenv(name, value)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// parseEnvironment knows no escapes, and no comment after a value: a password may hold anything.
func parseEnvironment(text []byte) (map[string]string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not like NAME=value", i+1)
		}
		variables[match[1]] = match[2] + match[3] + match[4]
	}
	return variables, nil
}
