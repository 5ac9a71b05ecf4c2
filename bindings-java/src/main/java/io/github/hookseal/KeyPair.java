package io.github.hookseal;

/**
 * An Ed25519 pair for Standard Webhooks.
 *
 * @param signingKey the {@code whsk_} key, which stays with the sender
 * @param publicKey the {@code whpk_} key, for receivers
 */
public record KeyPair(String signingKey, String publicKey) {
    /** Leaves out the signing key. */
    @Override
    public String toString() {
        return "KeyPair[publicKey=" + publicKey + "]";
    }
}
