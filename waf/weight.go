package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Compiling cannot be stopped, and a short text can compile to gigabytes. So its cost is guessed first, generously.

// What Coraza holds for each of these.
const (
	bytesPerCharacter   = 50
	bytesPerInstruction = 150
	// Phrases become a table with a row for each byte, and a column for each different one.
	bytesPerPhraseByte = 3 * kib
	bytesPerTarget     = 150
	bytesPerException  = 50
	coreRuleSetBytes   = mib
)

const coreRuleCount = 700

func (set *ruleSet) weight() int {
	return 16*kib + len(set.text) + set.compiledBytes
}

func weigh(rules string, patterns patterns) (int, error) {
	bytes := bytesPerCharacter*len(rules) + bytesPerInstruction*patterns.total()
	ruleCount := strings.Count(rules, "\n")
	if strings.Contains(rules, "@owasp_crs") {
		bytes += coreRuleSetBytes
		ruleCount += coreRuleCount
	}
	// For each variable, the most times that one rule can have it among its targets.
	most := map[string]int{}
	for name, arguments := range directives(rules) {
		switch {
		case name == "secrule":
			targets, _, _ := strings.Cut(arguments, " ")
			own := map[string]int{}
			bytes += addTargets(own, targets)
			for variable, count := range own {
				most[variable] = max(most[variable], count)
			}
			if operator := operatorOf(name, arguments); strings.HasPrefix(operator, "@pm ") {
				bytes += weighPhrases(operator)
			}
		case strings.HasPrefix(name, "secruleupdatetarget"):
			targets := arguments[strings.LastIndex(arguments, " ")+1:]
			bytes += reachOf(arguments, ruleCount) * addTargets(most, targets)
		case name == "secruleupdateactionbyid":
			bytes += reachOf(arguments, ruleCount) * bytesPerCharacter * len(arguments)
		}
	}
	if bytes > maxSetBytes {
		return 0, fmt.Errorf("they would take more than %d MiB: use fewer phrases, or change fewer rules", maxSetBytes/mib)
	}
	return bytes, nil
}

func weighPhrases(phrases string) int {
	// Coraza keeps a phrase that is not ASCII in lower case too.
	if utf8.RuneCountInString(phrases) < len(phrases) {
		return 2 * bytesPerPhraseByte * len(phrases)
	}
	return bytesPerPhraseByte * len(phrases)
}

// reachOf is the most rules that a directive can change. It names them by an id, a range, a tag or a message.
func reachOf(arguments string, ruleCount int) int {
	chosen, _, _ := strings.Cut(arguments, " ")
	if _, err := strconv.Atoi(chosen); err == nil {
		return 1
	}
	from, to, _ := strings.Cut(chosen, "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || last < first {
		return ruleCount
	}
	return min(ruleCount, last-first+1)
}

// addTargets counts them, and returns what they add to one rule. An exception is kept with each target of its variable.
func addTargets(counts map[string]int, targets string) (bytes int) {
	for target := range strings.SplitSeq(strings.Trim(targets, `"`), "|") {
		variable, _, _ := strings.Cut(strings.TrimLeft(target, "!&"), ":")
		if strings.HasPrefix(target, "!") {
			// The rule may be one of the Core Rule Set's, which are not counted.
			bytes += bytesPerException * (1 + counts[variable])
		} else {
			counts[variable]++
			bytes += bytesPerTarget
		}
	}
	return bytes
}
