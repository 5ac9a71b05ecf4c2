<?php

declare(strict_types=1);

namespace Hookseal;

use DateTimeInterface;
use Hookseal\Internal\Functions;
use SensitiveParameter;

/**
 * Whether a Standard Webhook is genuine and fresh. A Verifier says why not.
 *
 * @param iterable<mixed, mixed> $headers $_SERVER, getallheaders(), PSR-7's getHeaders(), or a list of pairs.
 * @param string|\Psr\Http\Message\StreamInterface $body The bytes as they came.
 */
function verify_webhook(
    #[SensitiveParameter] string|false|null $secret,
    #[SensitiveParameter] iterable $headers,
    mixed $body,
    int|float|DateTimeInterface|null $now = null,
): bool {
    return Functions::isGenuine($secret, $headers, $body, $now);
}

/** A new shared secret. */
function generate_secret(): string
{
    return Functions::generateSecret();
}

/** @return array{string, string} A new Ed25519 signing key, and its public key. */
function generate_key_pair(): array
{
    return Functions::generateKeyPair();
}

/** @return list<string> Every name that the provider option takes. */
function providers(): array
{
    return explode(' ', Functions::about('hookseal_providers'));
}

/** The version of the loaded library. */
function version(): string
{
    return Functions::version();
}
