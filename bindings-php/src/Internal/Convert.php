<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use DateTimeInterface;
use Hookseal\Clock;
use Psr\Http\Message\StreamInterface;
use SensitiveParameter;

use function is_array;
use function is_int;
use function is_string;
use function pack;
use function strlen;

/**
 * Between PHP's values and the library's.
 *
 * @internal
 */
final class Convert
{
    /** @param iterable<mixed, mixed> $pairs Names to a value or a list of values, or a list of [name, value]. */
    public static function packed(#[SensitiveParameter] iterable $pairs): string
    {
        $block = '';
        foreach ($pairs as $name => $values) {
            if (!is_string($name)) {
                [$name, $values] = is_array($values) ? $values + [null, null] : [null, null];
            }
            foreach (is_array($values) ? $values : [$values] as $value) {
                $value = is_int($value) ? (string) $value : $value;
                if (is_string($name) && is_string($value)) {
                    $block .= pack('VV', strlen($name), strlen($value)) . $name . $value;
                }
            }
        }
        return $block;
    }

    /** @return array<string, string> From lines of "name: value\r\n". */
    public static function headers(string $lines): array
    {
        $headers = [];
        foreach (explode("\r\n", $lines, -1) as $line) {
            [$name, $value] = explode(': ', $line, 2);
            $headers[$name] = $value;
        }
        return $headers;
    }

    /** @param string|array<mixed>|null $scheme */
    public static function scheme(string|array|null $scheme): ?string
    {
        return is_array($scheme) ? json_encode((object) $scheme, JSON_THROW_ON_ERROR) : $scheme;
    }

    public static function body(mixed $body): string
    {
        // Not every Stringable: some parsed objects turn themselves back into JSON.
        if (is_string($body) || $body instanceof StreamInterface) {
            return (string) $body;
        }
        throw new \TypeError(Library::get()->others()->hookseal_body_type_message());
    }

    public static function seconds(int|float|DateTimeInterface|null $time): int
    {
        return match (true) {
            $time === null => Clock::now(),
            is_int($time) => $time,
            $time instanceof DateTimeInterface => $time->getTimestamp(),
            is_nan($time) => throw new \ValueError('A time must be Unix seconds, NAN given'),
            // A cast would wrap around.
            $time >= PHP_INT_MAX => PHP_INT_MAX,
            $time <= PHP_INT_MIN => PHP_INT_MIN,
            default => (int) floor($time),
        };
    }
}
