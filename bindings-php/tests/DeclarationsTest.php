<?php

declare(strict_types=1);

namespace Hookseal\Tests;

use FFI;
use Hookseal\Internal\Declarations;
use Hookseal\Internal\Library;
use PHPUnit\Framework\TestCase;

final class DeclarationsTest extends TestCase
{
    public function testEachIsTheHeadersOwn(): void
    {
        $plainer = [
            '/struct \w+ \{/' => 'struct {',
            '/(const )?struct \w+ \*+|uint64_t \*/' => 'void *',
            '/struct (?=hookseal_)/' => '',
            '/enum hookseal_(status|kind)/' => 'int',
            '/\w+(?=[,)])(?<!\(void)/' => '',
        ];
        $header = self::squeezed(preg_replace(array_keys($plainer), $plainer, self::header()));
        preg_match_all('/typedef.*?}.*?;|\S.*?;/s', Declarations::RECEIVING . Declarations::OTHERS, $declarations);
        $this->assertGreaterThan(30, count($declarations[0]));
        foreach ($declarations[0] as $declaration) {
            $this->assertTrue(str_contains($header, ';' . self::squeezed($declaration)), $declaration);
        }
    }

    public function testTheNumbersAreTheHeadersOwn(): void
    {
        $ffi = FFI::cdef(self::header(), getenv('HOOKSEAL_LIBRARY'));
        foreach ((new \ReflectionClass(Library::class))->getConstants() as $name => $number) {
            $this->assertSame($ffi->{"HOOKSEAL_$name"}, $number, $name);
        }
    }

    /** Without comments, preprocessor lines and the parts for C++. */
    private static function header(): string
    {
        $header = file_get_contents(__DIR__ . '/../../include/hookseal.h');
        return preg_replace(['~/\*.*?\*/~s', '/^#ifdef __cplusplus\R.*\R#endif.*|^#.*|\/\/.*/m'], '', $header);
    }

    private static function squeezed(string $source): string
    {
        return preg_replace('/\s+/', '', $source);
    }
}
