package spec

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	pathType     = reflect.TypeFor[Path]()
	secretType   = reflect.TypeFor[Secret]()
)

func (d Decoder) scalar(text string, v reflect.Value, tag reflect.StructTag) (err error) {
	if tag.Get("verbatim") != "true" {
		if text, err = expand(text); err != nil {
			return err
		}
	}
	if allowed := enumOf(tag); allowed != nil {
		i := slices.IndexFunc(allowed, func(value string) bool { return strings.EqualFold(value, text) })
		if i < 0 {
			return Unknown("value", text, allowed)
		}
		text = allowed[i]
	}
	if self, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return self.UnmarshalText([]byte(text))
	}
	switch t := v.Type(); {
	case t == durationType:
		duration, err := ParseDuration(text)
		v.SetInt(int64(duration))
		return err
	case t == pathType:
		path, err := d.absolute(text)
		v.SetString(path)
		return err
	case t == secretType:
		v.SetString(text)
	case t.Kind() == reflect.String:
		v.SetString(norm.NFC.String(text))
	case t.Kind() == reflect.Bool:
		return setBool(v, text)
	default:
		return setNumber(v, text, tag.Get("min"))
	}
	return nil
}

func (d Decoder) absolute(path string) (string, error) {
	switch {
	case strings.ContainsFunc(path, unicode.IsControl): // as "C:\temp\new" has, in double quotes
		return "", fmt.Errorf("%q is not a path; %s", path, backslashAdvice)
	case path == "~" || strings.HasPrefix(path, "~/"):
		return "", errors.New("~ means nothing here; write ${HOME}")
	case path == "" || filepath.IsAbs(path):
		return path, nil
	case os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != "": // only on Windows
		return "", fmt.Errorf(`%s depends on the current drive or folder; write it like C:\scans or \\server\share`, path)
	}
	return filepath.Join(d.Dir, path), nil
}

func setBool(v reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return fmt.Errorf("%q is neither true nor false", text)
	}
	return nil
}

func setNumber(v reflect.Value, text, lowest string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Errorf("%q is not a number", text)
	}
	if least, err := strconv.ParseFloat(lowest, 64); err == nil && number < least {
		return fmt.Errorf("%s is too low; the least is %s", text, lowest)
	}
	if v.CanFloat() {
		v.SetFloat(number)
		return nil
	}
	whole, err := strconv.ParseInt(text, 10, v.Type().Bits())
	if err != nil {
		return fmt.Errorf("%q is not a whole number", text)
	}
	v.SetInt(whole)
	return nil
}

var days = regexp.MustCompile(`^(\d{1,5})d`)

// ParseDuration reads a duration like 500ms, 1h30m or 30d.
func ParseDuration(text string) (time.Duration, error) {
	var whole time.Duration
	rest := strings.ReplaceAll(text, " ", "")
	if match := days.FindStringSubmatch(rest); match != nil {
		count, _ := strconv.Atoi(match[1])
		whole, rest = time.Duration(count)*24*time.Hour, "0s"+rest[len(match[0]):]
	}
	part, err := time.ParseDuration(rest)
	if err != nil || part < 0 || whole+part < 0 {
		return 0, fmt.Errorf("%q is not a duration; write it like 500ms, 5s, 10m, 2h or 30d", text)
	}
	return whole + part, nil
}

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// expand replaces ${NAME} and ${NAME:-fallback} from the environment, and
// $${NAME} by the plain text ${NAME}. It works on one value that was already
// parsed, so no variable can change the structure of the file.
func expand(text string) (string, error) {
	var unset []error
	expanded := variable.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		match := variable.FindStringSubmatch(reference)
		value, set := os.LookupEnv(match[1])
		switch {
		case value == "" && match[2] != "":
			return match[2][len(":-"):]
		case !set:
			unset = append(unset, fmt.Errorf("the environment variable %s is not set", match[1]))
		}
		return value
	})
	return expanded, errors.Join(unset...)
}
