package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

const readyPath = "/ready"

// probe asks on Envoy's socket, since that is the one that must work.
func probe(socket string) error {
	response, err := clientOf(socket).Get("http://firewall" + readyPath)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the firewall answered %s", response.Status)
	}
	return nil
}

func clientOf(socket string) *http.Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}, Timeout: 5 * time.Second}
}
