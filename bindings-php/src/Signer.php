<?php

declare(strict_types=1);

namespace Hookseal;

use DateTimeInterface;
use FFI\CData;
use Hookseal\Internal\Convert;
use Hookseal\Internal\Handle;
use SensitiveParameter;

/** Signs bodies as a provider would. */
final class Signer
{
    private readonly Handle $handle;

    /**
     * @param string|array<string|false|null>|false|null $secrets One or several; each adds a signature.
     * @param string|array<string, mixed>|null $scheme A description of how a vendor signs, in place of a provider.
     * @throws ConfigError
     */
    public function __construct(
        #[SensitiveParameter] string|array|false|null $secrets,
        ?string $provider = null,
        ?string $endpointId = null,
        string|array|null $scheme = null,
        mixed ...$unknown,
    ) {
        $secrets = Handle::conceal($secrets);
        $options = ['provider' => $provider, 'endpoint_id' => $endpointId, 'scheme' => Convert::scheme($scheme)];
        $this->handle = new Handle('signer', $secrets, [...$options, ...$unknown]);
    }

    /**
     * The headers to send with a body.
     *
     * @param string|\Psr\Http\Message\StreamInterface $body
     * @param ?string $id The event's id, in place of a new one. Keep it the same on every retry.
     * @param int|float|DateTimeInterface|null $timestamp The time of this attempt, in place of the clock.
     * @param array<string, string> $headers The values of other headers that a scheme signs.
     * @return array<string, string> Names in lower case, and values.
     * @throws ConfigError
     */
    public function sign(
        mixed $body,
        ?string $id = null,
        int|float|DateTimeInterface|null $timestamp = null,
        ?string $url = null,
        ?string $method = null,
        array $headers = [],
    ): array {
        $body = Convert::body($body);
        $others = array_combine(array_map(fn ($name) => "header:$name", array_keys($headers)), $headers);
        $options = Convert::packed(['id' => $id, 'url' => $url, 'method' => $method] + $others);
        $library = $this->handle->library;
        return Convert::headers($library->text(fn (CData $lines): int => $library->others()->hookseal_sign_packed(
            $this->handle->pointer,
            $body,
            strlen($body),
            Convert::seconds($timestamp),
            $options,
            strlen($options),
            $lines,
            $library->errorOut,
        )));
    }
}
