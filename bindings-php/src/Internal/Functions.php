<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use DateTimeInterface;
use FFI;
use FFI\CData;
use Hookseal\Clock;
use SensitiveParameter;

use function is_string;
use function strlen;

/**
 * The work of the package's functions. Only preloaded code may use FFI in a web request, and the functions themselves
 * are not preloaded, because Composer declares them on every request.
 *
 * @internal
 */
final class Functions
{
    /** Knows the headers of Standard Webhooks. Its verifier has a random key, and verifies nothing. */
    private static ?Picker $picker = null;

    /**
     * It empties the caller's parameters, for the same reason as Handle::conceal().
     *
     * @param iterable<mixed, mixed> $givenHeaders
     */
    public static function isGenuine(
        #[SensitiveParameter] string|false|null &$givenSecret,
        #[SensitiveParameter] ?iterable &$givenHeaders,
        mixed $body,
        int|float|DateTimeInterface|null $now,
    ): bool {
        $secret = (string) $givenSecret;
        $headers = $givenHeaders;
        $givenSecret = $givenHeaders = null;
        $picker = self::$picker ??= new Picker(
            new Handle('verifier', self::generateSecret(...), []),
            Library::get()->others(),
        );
        $block = $picker->packed($headers);
        $body = is_string($body) ? $body : Convert::body($body);
        return $picker->ffi->hookseal_verify_webhook_packed(
            $secret,
            strlen($secret),
            $block,
            strlen($block),
            $body,
            strlen($body),
            $now === null ? Clock::now() : Convert::seconds($now),
        ) === Library::OK;
    }

    /** @param 'hookseal_providers'|'hookseal_hash_backend' $function */
    public static function about(string $function): string
    {
        $library = Library::get();
        return $library->text(fn (CData $text): int => $library->others()->$function($text));
    }

    public static function version(): string
    {
        return Library::get()->others()->hookseal_version();
    }

    public static function generateSecret(): string
    {
        $library = Library::get();
        return $library->text(fn (CData $secret): int => $library->others()->hookseal_generate_secret(
            $secret,
            $library->errorOut,
        ));
    }

    /** @return array{string, string} */
    public static function generateKeyPair(): array
    {
        $library = Library::get();
        $signing = $library->others()->new('hookseal_text');
        $public = $library->others()->new('hookseal_text');
        $library->check($library->others()->hookseal_generate_key_pair(
            FFI::addr($signing),
            FFI::addr($public),
            $library->errorOut,
        ));
        return [FFI::string($signing->text), FFI::string($public->text)];
    }
}
