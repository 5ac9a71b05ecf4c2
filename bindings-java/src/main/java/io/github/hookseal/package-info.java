/**
 * Verifies webhook signatures. Start with {@link io.github.hookseal.Verifier}, or with
 * {@link io.github.hookseal.WebhookFilter} in a servlet container.
 */
package io.github.hookseal;
