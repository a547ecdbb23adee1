package main

import (
	"context"
	"encoding/binary"
)

// A gRPC stream may never end, so each of its messages is inspected as a body of its own. Its pieces stay in Envoy
// until the message is complete, so an attack cannot be cut in two, and nothing else can pass under gRPC's name.

// grpcMessages is the part of a stream that has not been inspected yet.
type grpcMessages struct {
	*collector
	// Envoy holds each until it is answered.
	heldPieces int
}

// completeMessages counts the bytes of whole messages. It fails on what is not gRPC, or too large for Envoy to hold.
func completeMessages(text string) (length int, ok bool) {
	for len(text)-length >= prefixBytes {
		size := prefixBytes + int(binary.BigEndian.Uint32([]byte(text[length+1:length+prefixBytes])))
		if text[length] > 1 || size > maxBodyBytes {
			return length, false
		}
		if size > len(text)-length {
			break
		}
		length += size
	}
	return length, true
}

func (x *exchange) grpcPiece(ctx context.Context, piece []byte, isLast bool) error {
	x.messages.add(piece)
	x.messages.heldPieces++
	length, ok := completeMessages(x.messages.body().start)
	if !ok {
		if err := x.guard(ctx, func(tx *transaction) { tx.refuse(400, "grpc_framing") }); err != nil {
			return err
		}
	}
	if !ok || isLast {
		length = x.messages.length
	}
	if length == 0 && x.messages.length > 0 {
		return nil
	}
	return x.passMessages(ctx, length)
}

// passMessages inspects the first bytes, which end in the last piece. That piece stays if it has others too.
func (x *exchange) passMessages(ctx context.Context, length int) error {
	pending := x.messages
	text := pending.body().start
	for _, guard := range x.guards {
		if length == 0 || !guard.tx.wantsRequestBody() {
			continue
		}
		if err := x.obey(guard.runAgain(ctx, body{text[:length], length})); err != nil {
			return err
		}
	}
	pending.release()
	pending.add([]byte(text[length:]))
	for staying := min(pending.length, 1); pending.heldPieces > staying; pending.heldPieces-- {
		if err := x.stream.send(consentToRequestPiece()); err != nil {
			return err
		}
	}
	return nil
}
