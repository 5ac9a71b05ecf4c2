<?php

declare(strict_types=1);

namespace Hookseal\Tests;

use Hookseal\Delivery;
use Hookseal\Laravel\VerifyWebhook;
use Hookseal\Receiver;
use Hookseal\Verifier;
use Illuminate\Contracts\Http\Kernel;
use Illuminate\Foundation\Application;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\Route;
use PHPUnit\Framework\TestCase;
use Psr\Log\NullLogger;

/** What can go wrong in setting the middleware up. The suite in tests/adapters covers its answers. */
final class LaravelTest extends TestCase
{
    private Application $app;

    protected function setUp(): void
    {
        $this->app = laravel();
        $this->app->instance('log', new NullLogger());
        $this->app->instance(Receiver::class, new Receiver(new Verifier(SECRET)));
    }

    public function testAnActionWithoutTheMiddlewareGetsNoDeliveryNotEvenTheLastRequests(): void
    {
        $action = fn (Delivery $delivery) => $delivery->body;
        Route::post('/guarded', $action)->middleware(VerifyWebhook::class);
        Route::post('/forgotten', $action);
        $this->assertSame([200, EVENT], $this->post('/guarded'));
        $this->assertSame(500, $this->post('/forgotten')[0]);
    }

    public function testAMisspeltReceiverIsAnError(): void
    {
        Route::post('/in', fn () => 'handled')->middleware(VerifyWebhook::using('strpe'));
        $this->assertSame(500, $this->post('/in')[0]);
    }

    public function testOnlyAnActionThatReturnsNothingIsAnsweredFor(): void
    {
        $actions = [fn () => null, fn () => '', fn () => [], fn () => response(null, 202), fn () => abort(503)];
        foreach ([204, 200, 200, 202, 503] as $index => $status) {
            Route::post("/in$index", $actions[$index])->middleware(VerifyWebhook::class);
            $this->assertSame($status, $this->post("/in$index")[0]);
        }
    }

    private function post(string $path): array
    {
        $request = Request::create($path, 'POST', content: EVENT);
        $request->headers->add(signed());
        $response = $this->app->make(Kernel::class)->handle($request);
        return [$response->getStatusCode(), $response->getContent()];
    }
}
