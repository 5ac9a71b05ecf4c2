<?php

declare(strict_types=1);

namespace Hookseal;

use Hookseal\Internal\Library;

/** A genuine event. */
final class Delivery
{
    /**
     * @param ?string $id The key for dropping repeats, where the provider has one.
     * @param ?int $timestamp The signed time in Unix seconds, where the provider signs one.
     * @param int $keyIndex The position of the first secret that matched.
     * @param bool $idSigned Whether there is an id and the signature covers it.
     * @param string $body The bytes that were verified.
     * @param bool $bodySigned False for the few providers whose signature covers only some fields of the body.
     */
    public function __construct(
        public readonly ?string $id,
        public readonly ?int $timestamp,
        public readonly int $keyIndex,
        public readonly bool $idSigned,
        public readonly string $body,
        public readonly bool $bodySigned = true,
    ) {
    }

    /**
     * Parses the body, skipping a byte order mark. Objects become arrays.
     *
     * @throws VerificationError with the code invalid_json
     */
    public function json(): mixed
    {
        $text = str_starts_with($this->body, "\u{feff}") ? substr($this->body, 3) : $this->body;
        try {
            return json_decode($text, true, flags: JSON_THROW_ON_ERROR);
        } catch (\JsonException $cause) {
            $library = Library::get();
            $library->others()->hookseal_describe(Library::INVALID_JSON, $library->errorOut);
            throw $library->error($cause);
        }
    }
}
