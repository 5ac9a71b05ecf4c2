<?php

declare(strict_types=1);

namespace Hookseal\Tests;

use Carbon\Carbon;
use Carbon\CarbonImmutable;
use Hookseal;
use Nyholm\Psr7\Factory\Psr17Factory;
use Nyholm\Psr7\ServerRequest;
use PHPUnit\Framework\TestCase;

final class ClockTest extends TestCase
{
    private const THEN = 1_700_000_000;

    public function testCarbon(): void
    {
        foreach ([Carbon::class, CarbonImmutable::class] as $carbon) {
            $carbon::withTestNow('@' . self::THEN, function () {
                $headers = signed(id: 'evt_1', timestamp: self::THEN);
                $verifier = new Hookseal\Verifier(SECRET);
                $this->assertSame($headers, signed(id: 'evt_1'));
                $this->assertSame(self::THEN, $verifier->verify($headers, EVENT)->timestamp);
                $this->assertSame('ok', $verifier->explain($headers, EVENT)->code);
                $this->assertNotNull($verifier->receive($headers, EVENT)->delivery);
                $this->assertTrue(Hookseal\verify_webhook(SECRET, $headers, EVENT));
                $request = new ServerRequest('POST', '/', $headers, EVENT);
                $receiver = new Hookseal\Receiver($verifier);
                $response = $receiver->handleRequest($request, new Psr17Factory(), fn () => null);
                $this->assertSame(204, $response->getStatusCode());
            });
        }
        $this->assertEqualsWithDelta(time(), (int) signed()['webhook-timestamp'], 60);
    }

    /** In a process of its own, since it has to come before any use of the clock. */
    public function testSymfonysClockMock(): void
    {
        $code = 'require $argv[1]; require "Symfony/Bridge/PhpUnit/ClockMock.php";
            Symfony\Bridge\PhpUnit\ClockMock::register(Hookseal\Verifier::class);
            Symfony\Bridge\PhpUnit\ClockMock::withClockMock(1000);
            echo (new Hookseal\Signer(Hookseal\generate_secret()))->sign("")["webhook-timestamp"];';
        $autoload = stream_resolve_include_path('vendor/autoload.php');
        $this->assertSame([0, '1000'], run([PHP_BINARY, '-r', $code, $autoload]));
    }
}
