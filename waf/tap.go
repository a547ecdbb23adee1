package main

import (
	"fmt"
	"io"

	"github.com/corazawaf/coraza/v3/debuglog"
)

// tap is a debug logger that writes nothing. Coraza describes each operator and action to its logger just before it
// runs them, and that is the only place where it hands control back during a phase.
type tap struct {
	isOfTransaction bool
	// Both are set for the length of a step.
	pacer    *pacer
	patterns patterns
	// The argument of the operator that is being described.
	operand string
}

// With gives each transaction a tap of its own, which then stays the same.
func (t *tap) With(...debuglog.ContextField) debuglog.Logger {
	if t.isOfTransaction {
		return t
	}
	return &tap{isOfTransaction: true}
}

func (t *tap) Str(key, value string) debuglog.Event {
	if t.pacer == nil {
		return t
	}
	switch key {
	case "operator_data":
		t.operand = value
	case "arg":
		t.pacer.pause()
		t.patterns.rehearse(t.operand, value, t.pacer.pause)
	case "action":
		t.pacer.pause()
	}
	return t
}

func (t *tap) WithOutput(io.Writer) debuglog.Logger     { return t }
func (t *tap) WithLevel(debuglog.Level) debuglog.Logger { return t }
func (t *tap) Trace() debuglog.Event                    { return t }
func (t *tap) Debug() debuglog.Event                    { return t }
func (t *tap) Info() debuglog.Event                     { return t }
func (t *tap) Warn() debuglog.Event                     { return t }
func (t *tap) Error() debuglog.Event                    { return t }

func (t *tap) Msg(string)                                   {}
func (t *tap) Err(error) debuglog.Event                     { return t }
func (t *tap) Bool(string, bool) debuglog.Event             { return t }
func (t *tap) Int(string, int) debuglog.Event               { return t }
func (t *tap) Uint(string, uint) debuglog.Event             { return t }
func (t *tap) Stringer(string, fmt.Stringer) debuglog.Event { return t }
func (t *tap) IsEnabled() bool                              { return false }
