package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/time/rate"
)

func TestMatchIsLoggedAndCounted(t *testing.T) {
	r := start(t)
	md := metadataOf(blocking(`SecAction "id:7,phase:1,pass,nolog"
		SecRule ARGS "@contains evil" "id:1,phase:1,deny,msg:'Found %{MATCHED_VAR_NAME}',severity:2,tag:one"`))
	md.Set("portico-transaction-id", "t1")
	r.callWith(md).get("/?a=evil")
	lines := strings.Split(r.output.String(), "\n")
	expect(t, len(lines), 3)
	var entry map[string]any
	expect(t, json.Unmarshal([]byte(lines[1]), &entry), nil)
	delete(entry, "time")
	expect(t, fmt.Sprint(entry), "map[blocked:true client:192.0.2.1 data:evil host:shop.example:8080 level:warn "+
		"message:Found ARGS:a method:GET msg:A firewall rule matched owner:Ingress shop/web requestId:r1 rule:1 "+
		"severity:critical tags:[one] transactionId:t1 uri:/?a=evil variable:ARGS:a]")
	r.awaitMetric(`portico_waf_matches_total{owner="Ingress shop/web",rule="1"} 1`)
	r.awaitMetric(`portico_waf_requests_total{owner="Ingress shop/web",result="refused"} 1`)
	expect(t, strings.Contains(r.scrape(), "go_"), false)
}

func TestLogHasNoCredentialsAndShortLines(t *testing.T) {
	r := start(t)
	r.call(blocking(`SecRule REQUEST_COOKIES|REQUEST_HEADERS:Authorization "@rx ." "id:1,phase:1,pass,t:uppercase,logdata:%{MATCHED_VAR}"
		SecRule REQUEST_HEADERS:Authorization "@rx ." "id:2,phase:1,pass,msg:'%{MATCHED_VAR}'"
		SecRule ARGS "@rx ." "id:3,phase:1,pass,msg:'%{MATCHED_VAR}'"`)).
		get("/?a="+strings.Repeat("a", 50*kib), "cookie: session=swordfish", "authorization: Bearer swordfish")
	text := strings.ToLower(r.output.String())
	expect(t, strings.Count(text, "rule matched"), 3)
	expect(t, strings.Contains(text, "swordfish"), false)
	expect(t, len(text) < 6*kib, true)
}

func TestOneOwnerCannotFillTheLog(t *testing.T) {
	r := start(t, func(f *firewall) { f.log.byOwner.Add(owner, rate.NewLimiter(0, 2)) })
	for range 5 {
		r.call(blocking(noEvil)).get("/?a=evil")
	}
	expect(t, strings.Count(r.output.String(), "rule matched"), 2)
	expect(t, r.log.hasRoom("another"), true)
	r.awaitMetric("portico_waf_dropped_log_lines_total 3")
	r.awaitMetric(`portico_waf_matches_total{owner="Ingress shop/web",rule="1"} 5`)
}

func TestSeriesAreBounded(t *testing.T) {
	r := start(t)
	for i := range 4 * maxCountedOwnersRules {
		r.metrics.countMatch(strconv.Itoa(i), i)
	}
	expect(t, strings.Count(r.scrape(), "portico_waf_matches_total{") <= maxCountedOwnersRules+maxCountedOwners+1, true)
}
