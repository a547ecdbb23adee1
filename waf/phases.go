package main

import "context"

// What is inspected at each point of a request, and what Envoy is asked to send next.

func (x *exchange) requestHeaders(ctx context.Context) error {
	req := x.req
	err := x.inspect(ctx, func(tx *transaction) {
		tx.requestHeaders()
		// A body that is too long need not be waited for.
		tx.checkRequestLength(req.headers.contentLength())
		if req.framing == upgradeBody && tx.wantsRequestBody() {
			tx.refuse(400, "upgrade_with_body")
		}
		if req.framing != plainBody {
			tx.requestBody(body{})
		}
	})
	if err != nil {
		return err
	}
	for _, guard := range x.guards {
		x.awaitsResponse = x.awaitsResponse || (guard.set.hasResponseRules && !guard.tx.IsRuleEngineOff())
	}
	for _, detector := range x.detectors {
		x.awaitsResponse = x.awaitsResponse || detector.set.mayWantResponse()
	}

	mode, limit := x.guardsNeed()
	switch {
	case req.framing == plainBody:
		return x.awaitRequestBody(ctx, mode, limit)
	case req.framing == grpcStream && mode != unseen:
		x.requestMode = inPieces
		x.messages = &grpcMessages{collector: x.collect(2*maxMessageBytes, true)}
	}
	return nil
}

// guardsNeed says how the sets that block must get the request's body, and how much of it.
func (x *exchange) guardsNeed() (mode bodyMode, limit int) {
	length := x.req.headers.contentLength()
	for _, guard := range x.guards {
		if !guard.tx.wantsRequestBody() {
			continue
		}
		limits := guard.set.settings.request
		limit = max(limit, limits.limit)
		// A length above the limit has by now been refused, unless a rule has told the engine only to detect.
		if !limits.partial && length <= limits.limit {
			mode = whole
		} else if mode == unseen {
			mode = startOnly
		}
	}
	return mode, limit
}

func (x *exchange) awaitRequestBody(ctx context.Context, mode bodyMode, limit int) error {
	for _, detector := range x.detectors {
		if limits := detector.set.settings.request; limits.access {
			limit = max(limit, limits.limit)
		}
	}
	if mode != unseen {
		x.requestMode, x.requestBody = mode, x.collect(limit, true)
		return nil
	}
	withoutBody := func(tx *transaction) { tx.requestBody(body{}) }
	if limit == 0 {
		return x.inspect(ctx, withoutBody)
	}
	// The headers are about to go on, so the guards must have their say now.
	x.requestMode, x.requestBody = inPieces, x.collect(limit, false)
	return x.guard(ctx, withoutBody)
}

func (x *exchange) requestPiece(ctx context.Context, piece []byte, isLast bool) error {
	if x.requestBody == nil {
		return nil
	}
	x.requestBody.add(piece)
	if isLast || x.requestMode != inPieces || x.requestBody.isFull() {
		return x.endRequest(ctx)
	}
	return nil
}

func (x *exchange) endRequest(ctx context.Context) error {
	if x.messages != nil {
		return x.passMessages(ctx, x.messages.length)
	}
	if x.requestBody == nil {
		return nil
	}
	b := x.requestBody.body()
	x.requestBody = nil
	do := func(tx *transaction) { tx.requestBody(b) }
	if x.requestMode == inPieces {
		x.detect(do)
		return nil
	}
	if err := x.inspect(ctx, do); err != nil {
		return err
	}
	return x.guardUnpacked(ctx, b)
}

func (x *exchange) responseHeaders(ctx context.Context, all headers, isLast bool) error {
	x.awaitsResponse, x.responseType = false, all.mediaType()
	// The backend has answered before the request's end.
	if x.requestBody != nil {
		if err := x.endRequest(ctx); err != nil {
			return err
		}
	}
	if err := x.inspect(ctx, func(tx *transaction) { tx.responseHeaders(all) }); err != nil {
		return err
	}
	// What follows a switch of protocols or a gRPC call is no document.
	if all.get(":status") == "101" || x.req.framing == grpcStream {
		return nil
	}

	limit, isForGuards := 0, false
	consider := func(set *ruleSet) {
		if set.settings.inspectsResponse(x.responseType) {
			limit, isForGuards = max(limit, set.settings.response.limit), isForGuards || set.blocks
		}
	}
	for _, guard := range x.guards {
		consider(guard.set)
	}
	for _, detector := range x.detectors {
		consider(detector.set)
	}
	if limit == 0 {
		return nil
	}
	x.responseBody = x.collect(limit, isForGuards)
	if isLast {
		return x.endResponse(ctx)
	}
	// Only a short response of known length is held back. Any other flows, and a refusal cuts it off before its end.
	x.responseMode = inPieces
	if length := all.contentLength(); isForGuards && length >= 0 && length <= limit {
		x.responseMode = startOnly
	}
	return nil
}

func (x *exchange) responsePiece(ctx context.Context, piece []byte, isLast bool) error {
	if x.responseBody == nil {
		return nil
	}
	x.responseBody.add(piece)
	if isLast || x.responseMode != inPieces || x.responseBody.isFull() {
		return x.endResponse(ctx)
	}
	return nil
}

func (x *exchange) endResponse(ctx context.Context) error {
	if x.responseBody == nil {
		return nil
	}
	b, mediaType := x.responseBody.body(), x.responseType
	x.responseBody = nil
	return x.inspect(ctx, func(tx *transaction) {
		if tx.set.settings.inspectsResponse(mediaType) {
			tx.responseBody(b)
		}
	})
}
