package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func liveBytes() int {
	runtime.GC()
	return int(heapBytes())
}

func TestSetsTakeNoMoreThanTheirWeight(t *testing.T) {
	keepCoreRuleSetCompiled()
	var phrases strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&phrases, "%c%c", '0'+i%43, 0xa1+i%1500)
	}
	for name, rules := range map[string]string{
		"phrases": `SecRule ARGS "@pm ` + phrases.String() + `" "id:1"`,
		"targets": withCRS + `SecRuleUpdateTargetByTag "OWASP_CRS" "` + strings.Repeat("ARGS|!ARGS:a|", 30) + `ARGS"`,
	} {
		before := liveBytes()
		set := newRuleSet(blocking(rules))
		set.compile()
		expect(t, set.err, nil)
		if taken := liveBytes() - before; taken > set.weight() {
			t.Errorf("%s take %d bytes, and weigh %d", name, taken, set.weight())
		}
		set.close()
	}
}
