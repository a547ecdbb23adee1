package main

import "testing"

const leak = "409 firewall_rule_2"

func responding(r *running, more string, lines ...string) *call {
	c := r.call(blocking("Include @recommended.conf\n" + noSecret + more))
	expect(r.t, c.get("/"), "pass")
	expect(r.t, c.respond(lines...), "pass")
	return c
}

func TestShortResponseIsHeld(t *testing.T) {
	c := responding(start(t), "", "content-type: Text/HTML; charset=utf-8", "content-length: 6")
	expect(t, c.responseMode(), startOnly)
	expect(t, c.responsePiece("secret", true), leak)
}

func TestOtherResponsesFlow(t *testing.T) {
	r := start(t)
	c := responding(r, "", "content-type: text/html")
	expect(t, c.responseMode(), inPieces)
	expect(t, c.responsePiece("sec", false), "pass")
	expect(t, c.responsePiece("ret", true), leak)

	c = responding(r, "SecResponseBodyLimit 4", "content-type: text/html", "content-length: 100")
	expect(t, c.responseMode(), inPieces)
	expect(t, c.responsePiece("not secret", false), "pass")
	expect(t, c.answer(), "end")

	c = responding(r, "SecResponseBodyLimit 4\nSecResponseBodyLimitAction Reject", "content-type: text/html")
	expect(t, c.responsePiece("too long", false), "403 firewall_response_body_limit")

	expect(t, responding(r, "", "content-type: text/event-stream").responseMode(), unseen)
	expect(t, responding(r, "SecResponseBodyMimeTypesClear", "content-type: text/html").responseMode(), unseen)
	expect(t, responding(r, "SecResponseBodyMimeType a/b", "content-type: a/b").responseMode(), inPieces)
}

func TestResponseHeaders(t *testing.T) {
	r := start(t)
	c := r.call(blocking(`SecRule RESPONSE_HEADERS:X-Debug "@rx ." "id:2,phase:3,deny,status:409"`))
	c.get("/")
	expect(t, c.respond("x-debug: on"), leak)

	// Rules that say nothing of responses are not shown any.
	c = r.call(blocking(noEvil))
	c.get("/")
	expect(t, c.answer(), "end")
}
