package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	hookseal "github.com/hookseal/hookseal/bindings-go"
)

// EXAMPLE

func testTenants(t *testing.T) {
	secret := os.Getenv("STRIPE_WEBHOOK_SECRET")
	guard, _ := tenantGuard(func(tenant string) (string, bool) { return secret, tenant == "a" })
	mux := http.NewServeMux()
	mux.Handle("/webhooks/{tenant}", guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	signer, _ := hookseal.NewSigner(hookseal.Config{Secrets: []string{secret}})
	for tenant, status := range map[string]int{"a": 200, "b": 401} {
		request, response := httptest.NewRequest("POST", "/webhooks/"+tenant, nil), httptest.NewRecorder()
		request.Header, _ = signer.Sign(nil)
		if mux.ServeHTTP(response, request); response.Code != status {
			t.Error(tenant, response.Code)
		}
	}
}

func main() {
	all := func(string, string) (bool, error) { return true, nil }
	testing.Main(all, []testing.InternalTest{{Name: "Stripe", F: TestStripeEvent}, {Name: "Tenants", F: testTenants}}, nil, nil)
}
