package main

import (
	"bufio"
	"encoding/json"
	"io"
)

// check answers each line of rules with a line that says whether they compile.
func check(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	// JSON may spend six bytes on a character.
	lines.Buffer(nil, 6*maxRulesBytes)
	answers := json.NewEncoder(out)
	for lines.Scan() {
		answer := map[string]string{}
		if err := checkLine(lines.Bytes()); err != nil {
			answer["error"] = err.Error()
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
	return lines.Err()
}

func checkLine(line []byte) error {
	var source ruleSource
	if err := json.Unmarshal(line, &source); err != nil {
		return err
	}
	set := newRuleSet(source)
	set.compile()
	set.close()
	return set.err
}
