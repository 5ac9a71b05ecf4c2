package hookseal

import (
	"runtime"
	"testing"
	"weak"
)

func TestRecentSecretsNeverStandInForOneAnother(t *testing.T) {
	body := []byte("{}")
	first, _ := GenerateSecret()
	signer, _ := NewSigner(Config{Secrets: []string{first}})
	header, _ := signer.Sign(body)
	for range 4 * len(recent) {
		other, _ := GenerateSecret()
		for range 3 {
			if !VerifyWebhook(first, header, body) || VerifyWebhook(first, header, []byte("[]")) ||
				VerifyWebhook(other, header, body) || VerifyWebhook("", header, body) {
				t.Fatal("a wrong verdict")
			}
		}
	}
}

func TestARecentSecretIsForgottenAtTheNextCollection(t *testing.T) {
	secret, _ := GenerateSecret()
	if recentVerifier(secret) != nil {
		t.Fatal("a verifier was made at first sight")
	}
	verifier := recentVerifier(secret)
	if verifier == nil {
		t.Fatal("no verifier was made at second sight")
	}
	made := weak.Make(verifier)
	runtime.GC()
	if made.Value() != nil {
		t.Fatal("the verifier is still alive")
	}
}
