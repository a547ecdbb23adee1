package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

const broken = `SecRule ARGS "@rx (" "id:1"`

func impatient(f *firewall) { f.maxWork = 20 * time.Millisecond }

// slowRules has one pattern that would take minutes on slowBody.
var (
	slowRules = `SecRule REQUEST_BODY "!@rx \"?` + strings.Repeat("[ab]{1000}", 20) + `[cd]" "id:1,phase:2,pass"`
	slowBody  = strings.Repeat("a", mib)
)

func isIdle(t *turns) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.owners)+len(t.clients)+len(t.waiting) == 0
}

func usedOf(b *budget) int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.used
}

func TestBlockingSetsFailClosed(t *testing.T) {
	r := start(t)
	expect(t, r.call(blocking(broken)).get("/"), "error")
	md := metadataOf(blocking(noEvil))
	md.Set("portico-rules-1", "garbage")
	expect(t, r.callWith(md).get("/"), "error")
	r.awaitMetric(`portico_waf_failures_total{reason="rules"} 2`)
	r.awaitMetric(`portico_waf_requests_total{owner="Ingress shop/web",result="failed"} 2`)
}

func TestDeadlineStopsTheWork(t *testing.T) {
	r := start(t, impatient)
	expect(t, r.call(blocking(slowRules)).post("a/b", slowBody), "error")
	var many strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&many, "SecRule ARGS \"@rx [ab]+[cd]\" \"id:%d,phase:2,pass\"\n", id+1)
	}
	expect(t, r.call(blocking(many.String())).post(form, strings.Repeat("a="+slowBody[:100]+"&", 5000)), "error")
	r.awaitMetric(`portico_waf_failures_total{reason="deadline"} 2`)
	// The step's own goroutine has sent the answer, so nothing can still be running.
	eventually(t, "all to be given back", func() bool { return isIdle(r.turns) && usedOf(r.blocking) == 0 })
}

func TestOthersAreServedDuringSlowInspections(t *testing.T) {
	r := start(t, func(f *firewall) { f.maxWork = patience })
	for i := range 8 {
		slow := r.call(blocking(slowRules))
		slow.open("/", fmt.Sprintf("x-real-ip: 192.0.2.%d", 100+i))
		slow.stream.Send(piece(slowBody, true))
	}
	eventually(t, "the bodies", func() bool { return usedOf(r.blocking) > 7*mib })
	md := metadataOf(blocking(noEvil))
	md.Set("portico-owner", "Ingress other/web")
	expect(t, r.callWith(md).get("/?a=evil"), evil)
	expect(t, strings.Contains(r.output.String(), "could not inspect"), false)
}

func TestBodiesWaitForRoom(t *testing.T) {
	r := start(t, func(f *firewall) { f.blocking = newBudget(2 * mib) })
	rules, text := blocking(noEvil+noSecret), strings.Repeat("a", 900*kib)
	first, second := r.call(rules), r.call(rules)
	expect(t, first.post("a/b", text), "pass")
	answer := make(chan string, 1)
	go func() { answer <- second.post("a/b", text+"evil") }()
	expect(t, r.call(rules).post("a/b", "a small evil"), evil)
	expect(t, r.call(rules).post("a/b", text[:400*kib]+"evil", "x-real-ip: 192.0.2.2"), evil)
	expect(t, len(answer), 0)
	first.respond()
	expect(t, <-answer, evil)
}

func TestDetectingSetsNeverRefuse(t *testing.T) {
	r := start(t, impatient)
	expect(t, r.call(detecting(broken)).get("/"), "pass")
	expect(t, r.call(detecting(broken), blocking(noEvil)).get("/?a=evil"), evil)
	expect(t, r.call(detecting("SecRequestBodyLimit 4")).post("a/b", "too long", "content-length: 8"), "pass")
	expect(t, r.call(detecting(`SecAction "id:1,phase:1,deny,ctl:ruleEngine=On"`)).get("/"), "pass")
	expect(t, r.call(detecting(noEvil)).open("/", "x-portico-upgrade: a", "content-length: 4"), "pass")
	expect(t, r.call(detecting(slowRules)).post("a/b", slowBody), "pass")
	r.awaitMetric(`portico_waf_failures_total{reason="deadline"} 1`)
}

func TestDetectingSetsNeverHold(t *testing.T) {
	r := start(t, func(f *firewall) { f.turns.free = 0 })
	c := r.call(detecting("Include @recommended.conf\n" + noEvil + noSecret))
	expect(t, c.open("/"), "pass")
	expect(t, c.ask(piece("ev", false)), "pass")
	expect(t, c.ask(piece("il", true)), "pass")
	expect(t, c.respond("content-type: text/html", "content-length: 6"), "pass")
	expect(t, c.responseMode(), inPieces)
	expect(t, c.responsePiece("secret", true), "pass")
	expect(t, strings.Contains(r.output.String(), "matched"), false)

	r.turns.mutex.Lock()
	r.turns.free++
	r.turns.grant()
	r.turns.mutex.Unlock()
	r.awaitLog(`"rule":1,`)
	r.awaitLog(`"rule":2,`)
	eventually(t, "all to be given back", func() bool { return usedOf(r.detecting) == 0 })
}

func TestDetectingSetsSkipWhatTheyHaveNoRoomFor(t *testing.T) {
	r := start(t, func(f *firewall) { f.detecting = newBudget(mib) })
	c := r.call(detecting(noEvil))
	expect(t, c.post("a/b", slowBody), "pass")
	c.stream.CloseSend()
	r.awaitMetric(`portico_waf_failures_total{reason="memory"} 1`)
	r.awaitMetric(`portico_waf_requests_total{owner="Ingress shop/web",result="uninspected"} 1`)
}

func TestHoardingRulesAreStopped(t *testing.T) {
	// Later tests must not find the heap full.
	t.Cleanup(runtime.GC)
	var rules strings.Builder
	for id := range 2 * maxHeapBytes / (4 * mib) {
		fmt.Fprintf(&rules, "SecAction \"id:%d,phase:2,nolog,setvar:tx.v%[1]d=x%%{REQUEST_BODY}\"\n", id+1)
	}
	r := start(t)
	expect(t, r.call(blocking(rules.String())).post("a/b", strings.Repeat(slowBody, 4)), "error")
	r.awaitMetric(`portico_waf_failures_total{reason="memory"} 1`)
}

func TestNoVariableGrowsFarBeyondABody(t *testing.T) {
	r, growing := start(t), strings.Repeat("%{REQUEST_BODY}", 8)
	// Appending takes another way through Coraza, and a name can be read again as MATCHED_VAR_NAME.
	for _, assignment := range []string{"tx.a=" + growing, "tx.a=%{tx.a}" + growing, "tx." + growing + "=1"} {
		rules := blocking(`SecAction "id:3,phase:2,nolog,setvar:'` + assignment + `'"` + "\n" + noEvil)
		expect(t, r.call(rules).post("a/b", strings.Repeat(slowBody, 4)), "error")
	}
	r.awaitMetric(`portico_waf_failures_total{reason="memory"} 3`)
}

func TestPanicIsAFailure(t *testing.T) {
	turns := newTurns(1)
	pacer := &pacer{ctx: context.Background(), place: turns.join(sender{})}
	expect(t, reasonOf(pacer.run(func() { panic("a bug") })), "internal")
	expect(t, turns.free, 1)
}
