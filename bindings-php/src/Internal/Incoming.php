<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use Hookseal\ConfigError;
use Hookseal\Outcome;
use Psr\Http\Message\ServerRequestInterface;
use Psr\Http\Message\StreamInterface;
use SensitiveParameter;
use Symfony\Component\HttpFoundation\Request;

use function is_string;
use function pack;
use function strlen;

/**
 * A request, in whichever form PHP hands it over, and its body as far as the library has asked for it.
 *
 * @internal
 */
final class Incoming
{
    private const PIECE_BYTES = 65536;

    public string $body = '';

    /**
     * @param resource|StreamInterface $source
     * @param int $stream One of Library::STREAM_*.
     */
    private function __construct(
        public readonly string $packedHeaders,
        public readonly string $method,
        public readonly string $query,
        private readonly string $contentType,
        private readonly mixed $source,
        public int $stream = Library::STREAM_OPEN,
    ) {
    }

    public static function fromGlobals(): self
    {
        // Most of $_SERVER is the environment. Headers start with HTTP_ or CONTENT_.
        $packedHeaders = '';
        foreach ($_SERVER as $name => $value) {
            $initial = $name[0] ?? '';
            if (($initial === 'H' || $initial === 'C') && is_string($value)) {
                $packedHeaders .= pack('VV', strlen($name), strlen($value)) . $name . $value;
            }
        }
        return self::fromServer($_SERVER, $packedHeaders, fopen('php://input', 'rb'));
    }

    /** Laravel's and Symfony's. */
    public static function fromHttpFoundation(#[SensitiveParameter] Request $request): self
    {
        $packedHeaders = Convert::packed($request->headers);
        return self::fromServer($request->server->all(), $packedHeaders, $request->getContent(true));
    }

    public static function fromPsr7(#[SensitiveParameter] ServerRequestInterface $request): self
    {
        $source = $request->getBody();
        $source->isSeekable() && $source->rewind();
        return new self(
            Convert::packed($request->getHeaders()),
            $request->getServerParams()['REQUEST_METHOD'] ?? $request->getMethod(),
            // A PSR-7 URI encodes its query anew, and a sender signs it as it was sent.
            explode('?', $request->getServerParams()['REQUEST_URI'] ?? '', 2)[1] ?? $request->getUri()->getQuery(),
            $request->getHeaderLine('content-type'),
            $source,
            $source->isReadable() && $source->tell() === 0 ? Library::STREAM_OPEN : Library::STREAM_CONSUMED,
        );
    }

    /** Reads the body, and gives the outcome if the request is answered before that is judged. */
    public function read(Library $library, int $limit): ?Outcome
    {
        try {
            while (true) {
                $status = $library->receiving->hookseal_body_step_packed(
                    $limit,
                    $this->packedHeaders,
                    strlen($this->packedHeaders),
                    strlen($this->body),
                    $this->stream,
                    $library->number,
                    $library->answerOut,
                    $library->errorOut,
                );
                if ($status !== Library::OK || $library->number[0] === 0) {
                    return $status === Library::OK ? null : $library->outcome($status);
                }
                // PHP reads a number above PHP_INT_MAX as a negative one.
                $this->take(min($library->number[0] & PHP_INT_MAX ?: PHP_INT_MAX, self::PIECE_BYTES));
            }
        } catch (ConfigError $error) {
            $advice = ' PHP itself parses multipart bodies: set enable_post_data_reading=0 for this route.';
            throw $this->isParsedByPhp() ? new ConfigError($error->errorCode, $error->getMessage() . $advice) : $error;
        }
    }

    /**
     * @param array<string, mixed> $server
     * @param resource $source
     */
    private static function fromServer(#[SensitiveParameter] array $server, string $packedHeaders, mixed $source): self
    {
        // A rewrite rule can add to QUERY_STRING, but not to REQUEST_URI.
        $query = explode('?', $server['REQUEST_URI'] ?? '', 2)[1] ?? '';
        $method = $server['REQUEST_METHOD'] ?? 'POST';
        return new self($packedHeaders, $method, $query, $server['CONTENT_TYPE'] ?? '', $source);
    }

    private function take(int $count): void
    {
        try {
            $piece = is_object($this->source) ? $this->source->read($count) : fread($this->source, $count);
        } catch (\RuntimeException) {
            $piece = false;
        }
        $this->body .= $piece;
        $this->stream = match (true) {
            $piece === false => Library::STREAM_BROKEN,
            $piece !== '' => Library::STREAM_OPEN,
            // PHP does not say why a body ends early.
            $this->body !== '' => Library::STREAM_ENDED_UNSURE,
            $this->isParsedByPhp() => Library::STREAM_CONSUMED,
            default => Library::STREAM_ENDED,
        };
    }

    private function isParsedByPhp(): bool
    {
        return stripos($this->contentType, 'multipart/form-data') === 0 && ini_get('enable_post_data_reading');
    }
}
