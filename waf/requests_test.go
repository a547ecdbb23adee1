package main

import (
	"fmt"
	"strings"
	"testing"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
)

const (
	form     = "application/x-www-form-urlencoded"
	jsonType = "application/json"
	evil     = "406 firewall_rule_1"
)

func upload(field, file string) (contentType, text string) {
	return "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n" + field +
		"\r\n--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f.txt\"\r\n\r\n" + file + "\r\n--b--\r\n"
}

func TestCoreRuleSet(t *testing.T) {
	r, rules, attack := start(t), blocking(withCRS), "<script>alert(1)</script>"
	const refused = "403 firewall_rule_949110"
	expect(t, r.call(rules).get("/?q=shoes"), "pass")
	expect(t, r.call(rules).get("/?q="+attack), refused)
	expect(t, r.call(rules).get("/", "cookie: a=1; b="+attack), refused)
	expect(t, r.call(rules).post(jsonType, `{"a":"shoes"}`), "pass")
	expect(t, r.call(rules).post(jsonType, `{"a":"`+attack+`"}`), refused)
	expect(t, r.call(rules).post("text/xml", "<a><![CDATA["+attack+"]]></a>"), refused)
	expect(t, r.call(rules).post(form, "a="+attack), refused)
	expect(t, r.call(rules).post(upload("shoes", "socks")), "pass")
	expect(t, r.call(rules).post(upload(attack, "socks")), refused)
}

func TestRulesSeeTheRequestAsSent(t *testing.T) {
	r := start(t)
	lines := []string{"x-forwarded-for: 192.0.2.1", "x-portico-sent-x-forwarded-for: claimed", "x-portico-sent-proxy: ",
		"x-forwarded-host: shop.example", "x-original-forwarded-host: theirs", "x-forwarded-proto: https",
		"x-forwarded-port: 443", "twice: a", "twice: \xff", "x-portico-scope: s"}
	for _, test := range [][2]string{
		{"REQUEST_URI_RAW", "@streq /%61dmin/%zz?a=%62"},
		{"REQUEST_URI", "@streq /admin/%zz?a=b"},
		{"REQUEST_FILENAME", "@streq /admin/%zz"},
		{"REQUEST_PROTOCOL", "@streq HTTP/2.0"},
		{"REMOTE_ADDR", "@ipMatch 192.0.2.1"},
		{"SERVER_NAME", "@streq shop.example"},
		{"SERVER_PORT", "@eq 443"},
		{"UNIQUE_ID", "@streq r1"},
		{"REQUEST_HEADERS:Host", "@streq shop.example:8080"},
		{"REQUEST_HEADERS:X-Forwarded-For", "@streq claimed"},
		{"REQUEST_HEADERS:X-Forwarded-Host", "@streq theirs"},
		{"REQUEST_HEADERS:Twice", `@rx ^\xff$`},
		// Host, User-Agent, Accept, Twice twice, and the two above.
		{"&REQUEST_HEADERS", "@eq 7"},
	} {
		t.Run(test[0], func(t *testing.T) {
			rules := blocking(fmt.Sprintf(`SecRule %s "%s" "id:1,phase:1,deny,status:406"`, test[0], test[1]))
			expect(t, r.call(rules).headers("HTTP/2", "GET", "/%61dmin/%zz?a=%62", true, lines...), evil)
		})
	}
	expect(t, r.call(blocking(`SecRule REQUEST_HEADERS_NAMES "@streq User-Agent" "id:1,phase:1,deny,status:406"`)).get("/"), evil)
}

func TestRefusals(t *testing.T) {
	r := start(t)
	action := func(actions string) *call { return r.call(blocking(`SecAction "id:1,phase:1,` + actions + `"`)) }
	expect(t, action("deny").get("/"), "403 firewall_rule_1")
	expect(t, action("drop").get("/"), "403 firewall_rule_1")
	expect(t, action("deny,status:101").get("/"), "403 firewall_rule_1")
	redirected := action("redirect:https://example.com/%{REMOTE_ADDR},status:307")
	expect(t, redirected.get("/"), "307 firewall_rule_1")
	location := redirected.last.GetImmediateResponse().Headers.SetHeaders[0].Header
	expect(t, location.Key+": "+string(location.RawValue), "location: https://example.com/192.0.2.1")
}

func TestOneSetCannotUndoAnother(t *testing.T) {
	lenient := blocking(`SecAction "id:1,phase:1,allow,ctl:ruleEngine=Off"`)
	expect(t, start(t).call(lenient, blocking(noEvil)).post("text/plain", "evil"), evil)
}

func TestOnlyRulesChooseParsers(t *testing.T) {
	r, rule := start(t), `SecRule ARGS "@streq evil" "id:1,phase:2,deny,status:406"`
	expect(t, r.call(blocking(rule)).post(jsonType, `{"a":"evil"}`), "pass")
	expect(t, r.call(blocking("Include @recommended.conf\n"+rule)).post(jsonType, `{"a":"evil"}`), evil)
	// REQUEST_BODY has every body all the same.
	expect(t, r.call(blocking(noEvil)).post(jsonType, `{"a":"evil"}`), evil)
}

func TestPaddingHidesNothing(t *testing.T) {
	r, pad := start(t), strings.Repeat("a", 200*kib)
	args := `SecRule ARGS "@streq evil" "id:1,phase:2,deny,status:406"` + "\n"
	usual, partial := "Include @recommended.conf\n"+args, "\nSecRequestBodyLimitAction ProcessPartial"
	bigJSON, manyArgs := `{"pad":"`+pad+`","a":"evil"}`, strings.Repeat("a=b&", 1500)+"a=evil"
	multipartType, bigFile := upload("a", pad)
	_, bigField := upload(pad, "a")
	for name, test := range map[string][4]string{
		"at the limit":          {noEvil + "SecRequestBodyLimit 4", "a/b", "fine", "pass"},
		"above the limit":       {noEvil + "SecRequestBodyLimit 4", "a/b", "finer", "403 firewall_request_body_limit"},
		"the last limit":        {noEvil + "SecRequestBodyLimit 4\nSecRequestBodyLimit 5", "a/b", "finer", "pass"},
		"partial, inside":       {noEvil + "SecRequestBodyLimit 4" + partial, "a/b", "evil too", evil},
		"partial, outside":      {noEvil + "SecRequestBodyLimit 4" + partial, "a/b", "too evil", "pass"},
		"without files":         {usual, jsonType, bigJSON, "400 firewall_rule_200002"},
		"its rule removed":      {usual + "SecRuleRemoveById 200002", jsonType, bigJSON, evil},
		"a large file":          {usual, multipartType, bigFile, "pass"},
		"a large field":         {usual, multipartType, bigField, "400 firewall_rule_200002"},
		"malformed":             {usual, jsonType, `{"a":`, "400 firewall_rule_200002"},
		"many arguments":        {usual, form, manyArgs, "400 firewall_rule_200007"},
		"that rule removed":     {usual + "SecRuleRemoveById 200007", form, manyArgs, evil},
		"a limit on arguments":  {args + "SecArgumentsLimit 2", form, "a=b&c=d&e=evil", "400 firewall_arguments_limit"},
		"told only to detect":   {`SecAction "id:9,phase:1,ctl:ruleEngine=DetectionOnly"` + "\nSecRequestBodyLimit 4", "a/b", "finer", "pass"},
		"a huge limit is lower": {"SecRequestBodyLimit 1000000000", "a/b", strings.Repeat("a", maxBodyBytes+1), "403 firewall_request_body_limit"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, r.call(blocking(test[0])).post(test[1], test[2]), test[3]) })
	}
	expect(t, r.call(blocking("SecRequestBodyLimit 4")).open("/", "content-length: 5"), "403 firewall_request_body_limit")
}

func TestCompressedBodies(t *testing.T) {
	r, rules := start(t), blocking(noEvil+"SecRequestBodyLimit 100000")
	post := func(encoding, text string) string {
		return r.call(rules).post("a/b", text, "content-encoding: "+encoding)
	}
	hidden := zipped(strings.Repeat("ev li ", 100) + "evil")
	expect(t, strings.Contains(hidden, "evil"), false)
	expect(t, post("GZIP", hidden), evil)
	expect(t, post("gzip", zipped("fine")), "pass")
	expect(t, post("gzip", zipped(strings.Repeat("a", mib))), "403 firewall_request_body_limit")
	expect(t, post("gzip, gzip", zipped(hidden)), "415 firewall_content_encoding")
	expect(t, post("br", "anything"), "415 firewall_content_encoding")
	expect(t, post("utf-8", "fine"), "pass")
}

func TestHowBodiesAreAskedFor(t *testing.T) {
	r := start(t)
	for want, sources := range map[bodyMode][]ruleSource{
		whole:     {blocking("SecRequestBodyLimitAction ProcessPartial"), blocking(noEvil), detecting(noEvil)},
		startOnly: {blocking("SecRequestBodyLimitAction ProcessPartial")},
		inPieces:  {blocking("SecRequestBodyAccess Off"), detecting(noEvil)},
		unseen:    {blocking(`SecAction "id:1,phase:1,ctl:requestBodyAccess=Off"`)},
	} {
		c := r.call(sources...)
		expect(t, c.open("/"), "pass")
		expect(t, c.requestMode(), want)
	}
	// Since the headers then go on at once, phase 2 cannot wait.
	expect(t, r.call(blocking(noEvil+"SecRequestBodyAccess Off"), detecting(noEvil)).open("/?a=evil"), evil)
}

func TestTrailersEndABody(t *testing.T) {
	r := start(t)
	c := r.call(blocking(noEvil))
	c.open("/")
	expect(t, c.ask(piece("evil", false)), evil)
	c = r.call(blocking(noEvil))
	c.open("/?a=evil")
	trailers := &extproc.ProcessingRequest_RequestTrailers{RequestTrailers: &extproc.HttpTrailers{}}
	expect(t, c.ask(&extproc.ProcessingRequest{Request: trailers}), evil)
}

func TestUpgrades(t *testing.T) {
	r, rules := start(t), blocking(noEvil)
	c := r.call(rules)
	expect(t, c.open("/", "upgrade: hidden"), "pass")
	expect(t, c.requestMode(), unseen)
	expect(t, r.call(rules).open("/?a=evil", "upgrade: hidden"), evil)
	expect(t, r.call(rules).open("/", "x-portico-upgrade: a", "content-length: 4"), "400 firewall_upgrade_with_body")
	expect(t, r.call(rules).open("/", "x-portico-upgrade: a", "x-portico-sent-transfer-encoding: chunked"), "400 firewall_upgrade_with_body")
	expect(t, r.call(rules).post("a/b", "evil", "x-portico-sent-upgrade: h2c"), evil)
}

func TestGRPC(t *testing.T) {
	r, rules := start(t), blocking(noEvil+noSecret)
	const grpcType, prefix = "content-type: application/grpc", "\x00\x00\x00\x00\x04"
	expect(t, r.call(rules).open("/?a=evil", grpcType), evil)

	c := r.call(rules)
	expect(t, c.open("/", grpcType), "pass")
	expect(t, c.requestMode(), inPieces)
	c.stream.Send(piece(prefix+"fi", false))
	expect(t, c.ask(piece("ne", false)), "pass")
	expect(t, c.answer(), "pass")
	expect(t, c.respond(grpcType), "pass")
	expect(t, c.requestMode(), inPieces)
	// No part of a message goes on before all of it has been seen.
	c.stream.Send(piece(prefix+"fine"+prefix+"ev", false))
	expect(t, c.ask(piece("il", false)), evil)

	expect(t, r.call(rules).post("application/grpc", `{"a":"b"}`), "400 firewall_grpc_framing")
	expect(t, r.call(rules).post("application/grpc", "\x00\x00\x00\x10\x00evil"), evil)
	c = r.call(rules)
	c.headers("HTTP/1.1", "POST", "/", false, grpcType)
	expect(t, c.requestMode(), whole)
}
