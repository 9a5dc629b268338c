package api

import (
	"net/http"
	"net/netip"
	"testing"

	"rohrpost/internal/config"
)

func TestOnlyProxiesSayWhoTheClientIs(t *testing.T) {
	proxies := []config.Network{{Prefix: netip.MustParsePrefix("10.0.0.0/24")}}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:9", "198.51.100.1", "192.0.2.1:9"},
		{"10.0.0.2:9", "", "10.0.0.2:9"},
		{"10.0.0.2:9", "203.0.113.7, 198.51.100.1", "198.51.100.1:9"},
		{"127.0.0.1:9", "203.0.113.7, 2001:db8::1, 10.0.0.3", "[2001:db8::1]:9"},
	} {
		if got := clientAddress(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}, proxies); got != c.want {
			t.Errorf("%s for %q is %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}

// FuzzForwardedFor wants nothing that a client puts in front of a proxy's entry to count.
func FuzzForwardedFor(f *testing.F) {
	f.Add("127.0.0.1, ::ffff:10.0.0.1,fe80::1%eth0")
	f.Fuzz(func(t *testing.T, claimed string) {
		r := &http.Request{RemoteAddr: "127.0.0.1:1", Header: http.Header{"X-Forwarded-For": {claimed + ", 192.0.2.7"}}}
		if got := clientAddress(r, nil); got != "192.0.2.7:1" {
			t.Errorf("%q makes the client %s", claimed, got)
		}
	})
}
