<?php

declare(strict_types=1);

namespace Hookseal;

use DateTimeInterface;
use FFI;
use Hookseal\Internal\Convert;
use Hookseal\Internal\Handle;
use Hookseal\Internal\Library;
use Hookseal\Internal\Picker;
use SensitiveParameter;

use function array_diff_key;
use function is_array;
use function is_string;
use function strlen;

/**
 * Prepared keys and settings for one endpoint.
 *
 * Headers are marked sensitive because $_SERVER holds the environment, and so often the secret.
 */
final class Verifier
{
    private readonly Handle $handle;
    private readonly Library $library;
    private readonly bool $signsBody;
    private readonly Picker $picker;

    /**
     * @param string|array<string|false|null>|false|null $secrets One or several. An unset one is refused.
     * @param ?string $provider One of providers(). The default is Standard Webhooks.
     * @param int|float|null $tolerance How far the signed time may be from now, either way, in whole seconds.
     * @param ?string $endpointId The endpoint that v2a signatures are bound to.
     * @param string|array<string, mixed>|null $scheme A description of how a vendor signs, in place of a provider.
     * @param ?string $verifyToken The text typed into Meta's dashboard, which its handshake must bring.
     * @param ?bool $challenge With false, the endpoint challenge of Standard Webhooks is not answered.
     * @throws ConfigError
     */
    public function __construct(
        #[SensitiveParameter] string|array|false|null $secrets,
        ?string $provider = null,
        int|float|null $tolerance = null,
        ?string $endpointId = null,
        string|array|null $scheme = null,
        #[SensitiveParameter] ?string $verifyToken = null,
        ?bool $challenge = null,
        mixed ...$unknown,
    ) {
        $secrets = Handle::conceal($secrets);
        $this->handle = new Handle('verifier', $secrets, [
            'provider' => $provider,
            'tolerance' => $tolerance,
            'endpoint_id' => $endpointId,
            'scheme' => Convert::scheme($scheme),
            'verify_token' => $verifyToken,
            'challenge' => $challenge,
            ...$unknown,
        ]);
        $this->library = $this->handle->library;
        $this->signsBody = $this->library->receiving->hookseal_body_signed($this->handle->pointer);
    }

    /**
     * The event, if the request is genuine.
     *
     * @param iterable<mixed, mixed> $headers $_SERVER, getallheaders(), PSR-7's getHeaders(), or a list of pairs.
     * @param string|\Psr\Http\Message\StreamInterface $body The bytes as they came.
     * @param int|float|DateTimeInterface|null $now When the request arrived, in place of the clock.
     * @param ?string $url The public URL that the sender called, for a provider that signs it.
     * @param ?string $method The HTTP method, for a provider that signs it. The default is POST.
     * @throws VerificationError
     */
    public function verify(
        #[SensitiveParameter] iterable $headers,
        mixed $body,
        int|float|DateTimeInterface|null $now = null,
        ?string $url = null,
        ?string $method = null,
    ): Delivery {
        $library = $this->library;
        $picker = $this->picker ??= new Picker($this->handle, $library->others());
        if (!is_array($headers) || !is_string($body) || $url !== null || $method !== null) {
            [$block, $headers] = [$picker->packed($headers), null];
            $body = Convert::body($body);
            $options = Convert::packed(['url' => $url, 'method' => $method]);
            $library->check($picker->ffi->hookseal_verify_packed(
                $this->handle->pointer,
                $block,
                strlen($block),
                $body,
                strlen($body),
                Convert::seconds($now),
                $options,
                strlen($options),
                $library->deliveryOut,
                $library->errorOut,
            ));
            return $library->delivery($body, $this->signsBody);
        }

        // The usual call. With a small body PHP's own steps take most of the time, so it has as few as will do.
        $block = '';
        $starts = $picker->starts;
        foreach (array_diff_key($headers, $picker->ignored) as $name => $value) {
            if (is_string($value) && $start = $starts[$name][strlen($value)] ?? null) {
                $block .= $start . $value;
            } else {
                $block .= $picker->packAndRemember($name, $value);
            }
        }
        $headers = null;
        $id = $picker->ffi->hookseal_verified_id(
            $this->handle->pointer,
            $block,
            strlen($block),
            $body,
            strlen($body),
            $now === null ? Clock::now() : Convert::seconds($now),
            $library->verdictOut,
        ) ?? throw $library->error();
        $found = $library->delivery;
        $timestamp = $found->has_timestamp ? $found->timestamp : null;
        $id = $id === '' ? null : $id;
        return new Delivery($id, $timestamp, $found->key_index, $found->id_signed, $body, $this->signsBody);
    }

    /**
     * The outcome of a request whose body is read. It answers handshakes, and throws for no refusal.
     *
     * @param iterable<mixed, mixed> $headers
     * @param string|\Psr\Http\Message\StreamInterface $body
     * @throws ConfigError if the provider needs a url
     * @see verify() for the parameters
     */
    public function receive(
        #[SensitiveParameter] iterable $headers,
        mixed $body,
        int|float|DateTimeInterface|null $now = null,
        ?string $url = null,
        ?string $method = null,
    ): Outcome {
        $library = $this->library;
        $this->picker ??= new Picker($this->handle, $library->others());
        [$block, $headers] = [$this->picker->packed($headers), null];
        $body = Convert::body($body);
        $options = $url === null && $method === null ? '' : Convert::packed(['url' => $url, 'method' => $method]);
        return $library->outcome($this->picker->ffi->hookseal_receive_packed(
            $this->handle->pointer,
            $block,
            strlen($block),
            $body,
            strlen($body),
            Convert::seconds($now),
            $options,
            strlen($options),
            $library->deliveryOut,
            $library->answerOut,
            $library->errorOut,
        ), $body, $this->signsBody);
    }

    /**
     * Tries the usual mistakes, for a person who is debugging. It never makes a request count as verified.
     *
     * @param iterable<mixed, mixed> $headers
     * @param string|\Psr\Http\Message\StreamInterface $body
     * @see verify() for the parameters
     */
    public function explain(
        #[SensitiveParameter] iterable $headers,
        mixed $body,
        int|float|DateTimeInterface|null $now = null,
        ?string $url = null,
        ?string $method = null,
    ): Explanation {
        [$block, $headers] = [Convert::packed($headers), null];
        $body = Convert::body($body);
        $options = Convert::packed(['url' => $url, 'method' => $method]);
        $library = $this->library;
        $found = $library->others()->new('hookseal_explanation');
        $library->check($library->others()->hookseal_explain_packed(
            $this->handle->pointer,
            $block,
            strlen($block),
            $body,
            strlen($body),
            Convert::seconds($now),
            $options,
            strlen($options),
            FFI::addr($found),
            $library->errorOut,
        ));
        return new Explanation(FFI::string($found->code), FFI::string($found->message));
    }

    /** The value of the response header that answers a Standard Webhooks endpoint challenge. */
    public function challengeResponse(string $challenge): string
    {
        $library = $this->library;
        return $library->text(fn (FFI\CData $response): int => $library->others()->hookseal_challenge_response(
            $this->handle->pointer,
            $challenge,
            strlen($challenge),
            $response,
            $library->errorOut,
        ));
    }

    /** @internal */
    public function handle(): Handle
    {
        return $this->handle;
    }

    /** @return array{} */
    public function __debugInfo(): array
    {
        return [];
    }
}
