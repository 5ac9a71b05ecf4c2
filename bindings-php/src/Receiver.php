<?php

declare(strict_types=1);

namespace Hookseal;

use Closure;
use Hookseal\Internal\Convert;
use Hookseal\Internal\Incoming;
use Hookseal\Internal\Library;
use Psr\Http\Message\ResponseFactoryInterface;
use Psr\Http\Message\ResponseInterface;
use Psr\Http\Message\ServerRequestInterface;
use SensitiveParameter;

/**
 * Reads a request, runs a handler if it is a genuine event, and answers all else itself.
 *
 * The functions get the request as it was given: $_SERVER, or the object of PSR-7, Laravel or Symfony.
 */
final class Receiver
{
    private readonly Verifier|Closure $verifier;
    private readonly int $limit;

    /**
     * @param Verifier|callable(mixed): ?Verifier $verifier With null from the function, the request is refused.
     * @param ?int $maxBodyBytes The largest body that is read.
     * @param string|Closure(mixed): string|null $url The public URL, for a provider that signs it.
     * @param ?Closure(VerificationError, mixed): mixed $onRefusal In place of a line in the log.
     * @param ?bool $explain For development: adds what explain() finds to each refusal's message.
     * @throws ConfigError
     */
    public function __construct(
        #[SensitiveParameter] Verifier|callable $verifier,
        ?int $maxBodyBytes = null,
        private readonly string|Closure|null $url = null,
        private readonly ?Closure $onRefusal = null,
        private readonly ?bool $explain = null,
    ) {
        $this->verifier = $verifier instanceof Verifier ? $verifier : $verifier(...);
        $library = Library::get();
        $setting = (string) $maxBodyBytes;
        $library->check(
            $library->receiving->hookseal_body_limit($setting, strlen($setting), $library->number, $library->errorOut),
        );
        // The library reads the number as a float, which can round it up past PHP_INT_MAX.
        $this->limit = $maxBodyBytes ?? $library->number[0];
    }

    /**
     * Serves the current request.
     *
     * @param callable(Delivery): mixed $handler It sends its own response, unless $acknowledge is set.
     * @param bool $acknowledge Whether to send the success that the provider wants once the handler has returned.
     * @throws ConfigError if the body has been consumed, or the provider needs a url
     */
    public function handleGlobals(callable $handler, bool $acknowledge = false): void
    {
        try {
            $outcome = $this->decide(Incoming::fromGlobals(), $_SERVER);
            $outcome->delivery && $handler($outcome->delivery);
        } catch (\Throwable $failure) {
            // With display_errors on, PHP would answer 200, and the sender would never try again.
            headers_sent() || http_response_code(Library::get()->failureStatus());
            throw $failure;
        }
        if ($acknowledge || $outcome->delivery === null) {
            $outcome->send();
        }
    }

    /**
     * Serves a PSR-7 request. The handler's copy of it can be read again, and has the attribute Delivery::class.
     *
     * @param callable(Delivery, ServerRequestInterface): ?ResponseInterface $handler With null from it, the answer is
     *     the success that the provider wants.
     * @throws ConfigError if the body has been consumed, or the provider needs a url
     */
    public function handleRequest(
        #[SensitiveParameter] ServerRequestInterface $request,
        ResponseFactoryInterface $responses,
        callable $handler,
    ): ResponseInterface {
        $outcome = $this->decide(Incoming::fromPsr7($request), $request);
        $delivery = $outcome->delivery;
        if ($delivery === null) {
            return self::psr7Answer($outcome, $responses);
        }
        if (!$request->getBody()->isSeekable()) {
            // A new response's body spares the caller from passing a stream factory too.
            $request = $request->withBody($responses->createResponse()->getBody());
            $request->getBody()->write($delivery->body);
        }
        $request->getBody()->rewind();
        return $handler($delivery, $request->withAttribute(Delivery::class, $delivery))
            ?? self::psr7Answer($outcome, $responses);
    }

    /**
     * @internal For the frameworks' adapters.
     * @param ?Closure(string): mixed $log In place of error_log().
     */
    public function decide(
        #[SensitiveParameter] Incoming $incoming,
        #[SensitiveParameter] mixed $request,
        ?Closure $log = null,
    ): Outcome {
        $outcome = $incoming->read(Library::get(), $this->limit) ?? $this->judge($incoming, $request);
        if ($outcome->error !== null) {
            $line = "hookseal refused a webhook: {$outcome->error->errorCode}: {$outcome->error->getMessage()}";
            $this->onRefusal ? ($this->onRefusal)($outcome->error, $request) : ($log ?? error_log(...))($line);
        }
        return $outcome;
    }

    /** @return array<string, int> Not the closures, which would show the secrets that they have captured. */
    public function __debugInfo(): array
    {
        return ['maxBodyBytes' => $this->limit];
    }

    private function judge(#[SensitiveParameter] Incoming $incoming, #[SensitiveParameter] mixed $request): Outcome
    {
        $verifier = $this->verifier instanceof Closure ? ($this->verifier)($request) : $this->verifier;
        if ($verifier !== null && !$verifier instanceof Verifier) {
            throw new \TypeError('The function must return a Verifier or null, not ' . get_debug_type($verifier));
        }
        $options = Convert::packed([
            'url' => $verifier && $this->url instanceof Closure ? (string) ($this->url)($request) : $this->url,
            'method' => $incoming->method,
            'query' => $incoming->query,
            'explain' => $this->explain ? 'true' : null,
        ]);
        $library = Library::get();
        $pointer = $verifier?->handle()->pointer;
        return $library->outcome($library->receiving->hookseal_decide_packed(
            $pointer,
            $this->limit,
            $incoming->stream,
            $incoming->packedHeaders,
            strlen($incoming->packedHeaders),
            $incoming->body,
            strlen($incoming->body),
            Clock::now(),
            $options,
            strlen($options),
            $library->deliveryOut,
            $library->answerOut,
            $library->errorOut,
        ), $incoming->body, $library->receiving->hookseal_body_signed($pointer));
    }

    private static function psr7Answer(Outcome $outcome, ResponseFactoryInterface $responses): ResponseInterface
    {
        $response = $responses->createResponse($outcome->status);
        foreach ($outcome->headers as $name => $value) {
            $response = $response->withHeader($name, $value);
        }
        $response->getBody()->write($outcome->body);
        return $response;
    }
}
