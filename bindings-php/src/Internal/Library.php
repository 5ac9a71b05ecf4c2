<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use FFI;
use FFI\CData;
use Hookseal\ConfigError;
use Hookseal\Delivery;
use Hookseal\Error;
use Hookseal\Outcome;
use Hookseal\VerificationError;

/**
 * The loaded library, and the structs that its calls write to. Every call shares these, so each result is read out
 * before any of the application's code can run.
 *
 * @internal
 */
final class Library
{
    // The header's numbers, which never change.
    public const OK = 0;
    public const INVALID_JSON = 9;
    public const HANDSHAKE = 100;
    public const KIND_CONFIG = 1;
    public const KIND_VERIFICATION = 2;
    public const STREAM_OPEN = 0;
    public const STREAM_ENDED = 1;
    public const STREAM_ENDED_UNSURE = 2;
    public const STREAM_BROKEN = 3;
    public const STREAM_CONSUMED = 4;

    private static ?self $loaded = null;

    public readonly CData $verdictOut;
    public readonly CData $deliveryOut;
    public readonly CData $answerOut;
    public readonly CData $errorOut;
    public readonly CData $number;
    public readonly CData $delivery;
    private readonly CData $verdict;
    private readonly CData $answer;
    private readonly CData $error;
    private readonly FFI $others;

    /** @var array<int, array{class-string<Error>, string}> The class and the code of each status met so far. */
    private array $errorKinds = [];

    /** @param FFI $receiving Has Declarations::RECEIVING. */
    private function __construct(public readonly FFI $receiving)
    {
        $this->verdictOut = FFI::addr($this->verdict = $receiving->new('hookseal_verdict'));
        $this->deliveryOut = FFI::addr($this->delivery = $this->verdict->delivery);
        $this->errorOut = FFI::addr($this->error = $this->verdict->error);
        $this->answerOut = FFI::addr($this->answer = $receiving->new('hookseal_answer'));
        $this->number = $receiving->new('uint64_t[1]');
    }

    public static function get(): self
    {
        return self::$loaded ??= new self(Loader::load(Declarations::RECEIVING));
    }

    /** Has Declarations::OTHERS. */
    public function others(): FFI
    {
        return $this->others ??= Loader::load(Declarations::OTHERS);
    }

    /** The event that the last call verified. */
    public function delivery(string $body, bool $bodySigned): Delivery
    {
        $found = $this->delivery;
        $idLength = $found->id_len;
        return new Delivery(
            $idLength ? FFI::string($found->id, $idLength) : null,
            $found->has_timestamp ? $found->timestamp : null,
            $found->key_index,
            $found->id_signed,
            $body,
            $bodySigned,
        );
    }

    /** What the last call decided. It throws the failures that are not the request's fault. */
    public function outcome(int $status, string $body = '', bool $bodySigned = true): Outcome
    {
        $error = $status === self::OK || $status === self::HANDSHAKE ? null : $this->error();
        if ($error !== null && !$error instanceof VerificationError) {
            throw $error;
        }
        $answer = $this->answer;
        return new Outcome(
            $status === self::OK ? $this->delivery($body, $bodySigned) : null,
            $answer->status,
            Convert::headers(FFI::string($answer->headers)),
            FFI::string($answer->body, $answer->body_len),
            $error,
        );
    }

    /** The status that makes a sender try again. */
    public function failureStatus(): int
    {
        $this->others()->hookseal_answer_failure($this->answerOut);
        return $this->answer->status;
    }

    /** Why the last call failed. */
    public function error(?\Throwable $cause = null): Error
    {
        $status = $this->error->status;
        [$class, $code] = $this->errorKinds[$status] ??= [
            match ($this->others()->hookseal_status_kind($status)) {
                self::KIND_VERIFICATION => VerificationError::class,
                self::KIND_CONFIG => ConfigError::class,
                default => Error::class,
            },
            $this->others()->hookseal_status_name($status),
        ];
        return new $class($code, FFI::string($this->error->message), $cause);
    }

    public function check(int $status): void
    {
        if ($status !== self::OK) {
            throw $this->error();
        }
    }

    /** @param \Closure(CData): int $write A call that writes a hookseal_text. */
    public function text(\Closure $write): string
    {
        $out = $this->others()->new('hookseal_text');
        $this->check($write(FFI::addr($out)));
        return FFI::string($out->text, $out->len);
    }
}
