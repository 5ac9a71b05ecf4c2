// Command server serves the routes that the adapter suite expects.
package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	hookseal "github.com/hookseal/hookseal/bindings-go"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

const publicURL = "https://hooks.example.com/in"

func note(delivery *hookseal.Delivery) {
	handled := must(os.OpenFile(os.Getenv("HANDLED_LOG"), os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600))
	defer handled.Close()
	fmt.Fprintln(handled, cmp.Or(delivery.ID, "-"))
}

func handle(w http.ResponseWriter, r *http.Request) {
	delivery := hookseal.DeliveryFrom(r.Context())
	note(delivery)
	json.NewEncoder(w).Encode(map[string]string{
		"id":              delivery.ID,
		"delivery_sha256": fmt.Sprintf("%x", sha256.Sum256(delivery.Body)),
		"reread_sha256":   fmt.Sprintf("%x", sha256.Sum256(must(io.ReadAll(r.Body)))),
	})
}

func guarded(config hookseal.MiddlewareConfig) http.Handler {
	return must(hookseal.NewMiddleware(config))(http.HandlerFunc(handle))
}

func fromEnvironment(name string) *hookseal.Verifier {
	return must(hookseal.NewVerifier(hookseal.Config{Secrets: []string{os.Getenv(name)}}))
}

func endpointVerifier(r *http.Request) (*hookseal.Verifier, error) {
	switch r.PathValue("name") {
	case "a":
		return fromEnvironment("HOOKSEAL_SECRET"), nil
	case "b":
		return fromEnvironment("HOOKSEAL_SECRET_B"), nil
	case "broken", "mistaken":
		return nil, errors.New("the lookup failed")
	}
	return nil, nil
}

var verifiers map[string]struct {
	Secret  string
	Options struct {
		Provider, Scheme string
		VerifyToken      string `json:"verify_token"`
		Challenge        *bool
	}
}

func providerVerifier(r *http.Request) (*hookseal.Verifier, error) {
	given := verifiers[r.PathValue("name")]
	return hookseal.NewVerifier(hookseal.Config{
		Secrets: []string{given.Secret}, Provider: given.Options.Provider, Scheme: given.Options.Scheme,
		VerifyToken: given.Options.VerifyToken, NoChallenge: given.Options.Challenge != nil && !*given.Options.Challenge,
	})
}

func acknowledge(w http.ResponseWriter, r *http.Request) {
	url := strings.TrimSuffix(publicURL+"?"+r.URL.RawQuery, "?")
	body := must(io.ReadAll(r.Body))
	outcome := must(must(providerVerifier(r)).Receive(r.Header, body, hookseal.URL(url), hookseal.Method(r.Method)))
	if outcome.Delivery != nil {
		note(outcome.Delivery)
	}
	outcome.Send(w)
}

func main() {
	if err := json.Unmarshal([]byte(os.Getenv("VERIFIERS")), &verifiers); err != nil {
		log.Fatal(err)
	}
	verifier := fromEnvironment("HOOKSEAL_SECRET")
	webhooks := verifier.Middleware(http.HandlerFunc(handle))
	mounted := http.NewServeMux()
	mounted.Handle("/webhooks", webhooks)

	http.Handle("/webhooks", webhooks)
	http.Handle("/mounted/", http.StripPrefix("/mounted", mounted))
	http.Handle("/small", guarded(hookseal.MiddlewareConfig{Verifier: verifier, MaxBodyBytes: 1024}))
	http.Handle("/explained", guarded(hookseal.MiddlewareConfig{Verifier: verifier, Explain: true}))
	http.Handle("/endpoints/{name}", guarded(hookseal.MiddlewareConfig{VerifierFor: endpointVerifier, MaxBodyBytes: 1024}))
	http.Handle("/providers/{name}", guarded(hookseal.MiddlewareConfig{VerifierFor: providerVerifier, URL: publicURL}))
	http.HandleFunc("/acknowledged/{name}", acknowledge)
	http.HandleFunc("/webhooks_status", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/parsed", func(w http.ResponseWriter, r *http.Request) {
		json.NewDecoder(r.Body).Decode(new(any))
		webhooks.ServeHTTP(w, r)
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
