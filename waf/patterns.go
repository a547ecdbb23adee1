package main

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// A match takes up to the pattern's size times the value's length, and Coraza cannot be stopped within one. A few
// characters such as .{1000} make a large pattern, so those that a tenant has written are measured.

var operatorOfRule = regexp.MustCompile(`^[^ \t]+[ \t]+"((?:[^"\\]|\\.)*)"`)

// A pattern that is put together for each request cannot be measured.
var macroInPattern = regexp.MustCompile(`%\{[A-Za-z][^}]*\}`)

// operatorOf is without its negation, and empty for what is no SecRule.
func operatorOf(name, arguments string) string {
	found := operatorOfRule.FindStringSubmatch(arguments)
	if name != "secrule" || found == nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(found[1], "!"))
}

// patterns has the size of each regular expression that a set spells out itself.
type patterns map[string]int

func readPatterns(rules string) (patterns, error) {
	sizes := patterns{}
	for name, arguments := range directives(rules) {
		operator := operatorOf(name, arguments)
		pattern, isNamed := strings.CutPrefix(operator, "@rx ")
		if operator == "" || (!isNamed && strings.HasPrefix(operator, "@")) {
			continue
		}
		if macroInPattern.MatchString(pattern) {
			return nil, errors.New("a regular expression has a macro")
		}
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			sizes[plainPattern(pattern)] = sizeOf(parsed)
		}
	}
	if sizes.total() > maxPatternSize {
		return nil, fmt.Errorf("the regular expressions compile to more than %d instructions", maxPatternSize)
	}
	return sizes, nil
}

// plainPattern is the same for a pattern as it is written and as Coraza reports it.
func plainPattern(pattern string) string {
	return strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(pattern, "(?-m)")), `\"`, `"`)
}

func sizeOf(parsed *syntax.Regexp) int {
	size := 1
	if parsed.Op == syntax.OpLiteral {
		size = len(parsed.Rune)
	}
	for _, part := range parsed.Sub {
		size += sizeOf(part)
	}
	if parsed.Op == syntax.OpRepeat {
		size *= max(parsed.Min, parsed.Max, 1)
	}
	return size
}

func (p patterns) total() (total int) {
	for _, size := range p {
		total += size
	}
	return total
}

// rehearse runs a match that might take long in a way that can be stopped, by a panic in pause. If it ends in time,
// Coraza's own run will take about as long.
func (p patterns) rehearse(pattern, value string, pause func()) {
	if len(value) < maxUnrehearsedSteps/maxPatternSize || p[plainPattern(pattern)]*len(value) < maxUnrehearsedSteps {
		return
	}
	if compiled, err := regexp.Compile("(?sm)" + pattern); err == nil {
		compiled.MatchReader(pausingReader{strings.NewReader(value), pause})
	}
}

type pausingReader struct {
	text  *strings.Reader
	pause func()
}

func (r pausingReader) ReadRune() (rune, int, error) {
	// Looking at the clock costs more than a character does.
	if r.text.Len()%64 < 4 {
		r.pause()
	}
	return r.text.ReadRune()
}
