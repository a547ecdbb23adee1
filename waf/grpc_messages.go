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
	// Where each piece that Envoy holds ends, counted from the first byte in the collector.
	pieceEnds []int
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
	pending := x.messages
	pending.add(piece)
	pending.pieceEnds = append(pending.pieceEnds, pending.length)
	text := pending.body().start
	length, ok := completeMessages(text)
	if !ok {
		if err := x.guard(ctx, func(tx *transaction) { tx.refuse(400, "grpc_framing") }); err != nil {
			return err
		}
	}
	if !ok || isLast {
		length = len(text)
	}
	return x.passMessages(ctx, length)
}

// passMessages inspects the first bytes, and lets the pieces go that have no others.
func (x *exchange) passMessages(ctx context.Context, length int) error {
	pending := x.messages
	if length > 0 {
		text := pending.body().start
		for _, guard := range x.guards {
			if err := x.obey(guard.runAgain(ctx, body{text[:length], length})); err != nil {
				return err
			}
		}
		pending.release()
		pending.add([]byte(text[length:]))
	} else if pending.length > 0 {
		return nil
	}
	var held []int
	for _, end := range pending.pieceEnds {
		if end > length {
			held = append(held, end-length)
		} else if err := x.stream.send(consentToRequestPiece()); err != nil {
			return err
		}
	}
	pending.pieceEnds = held
	return nil
}
