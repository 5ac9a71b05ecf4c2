<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use FFI;
use SensitiveParameter;

use function array_diff_key;
use function count;
use function is_array;
use function is_string;
use function strlen;

/**
 * Packs the headers that one provider reads. In PHP, packing a few headers costs as much as hashing a small body, so
 * it remembers what the library has said of each name. It keeps no value.
 *
 * @internal
 */
final class Picker
{
    /** Senders choose header names, so only this many short ones are remembered. */
    private const REMEMBERED_NAMES = 256;
    private const LONGEST_REMEMBERED_NAME = 128;

    /** @var array<string, array<int, string>> By name and length: what is packed ahead of a header's value. */
    public array $starts = [];

    /** @var array<string, true> The names met so far that the provider does not read. */
    public array $ignored = [];

    /** @param FFI $ffi Library::others(), at hand for the call that takes the headers. */
    public function __construct(private readonly Handle $verifier, public readonly FFI $ffi)
    {
    }

    /** @param iterable<mixed, mixed> $headers */
    public function packed(#[SensitiveParameter] iterable $headers): string
    {
        $block = '';
        foreach (is_array($headers) ? array_diff_key($headers, $this->ignored) : $headers as $name => $value) {
            $start = is_string($name) && is_string($value) ? $this->starts[$name][strlen($value)] ?? null : null;
            $block .= $start === null ? $this->packAndRemember($name, $value) : $start . $value;
        }
        return $block;
    }

    public function packAndRemember(mixed $name, #[SensitiveParameter] mixed $value): string
    {
        if (!is_string($name)) {
            return Convert::packed([$value]);
        }
        if (isset($this->ignored[$name])) {
            return '';
        }
        $isRead = isset($this->starts[$name])
            || $this->ffi->hookseal_reads_header($this->verifier->pointer, $name, strlen($name));
        $packed = $isRead ? Convert::packed([$name => $value]) : '';
        // PHP would turn a numeric name into an integer key, which is how a list of pairs is told apart.
        $isKept = count($this->starts) + count($this->ignored) < self::REMEMBERED_NAMES
            && strlen($name) <= self::LONGEST_REMEMBERED_NAME
            && !is_numeric($name);
        if ($isKept && $isRead) {
            $length = is_string($value) ? strlen($value) : null;
            $this->starts[$name] = $length === null ? [] : [$length => substr($packed, 0, strlen($packed) - $length)];
        } elseif ($isKept) {
            $this->ignored[$name] = true;
        }
        return $packed;
    }
}
