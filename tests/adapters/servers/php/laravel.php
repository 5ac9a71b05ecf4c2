<?php

declare(strict_types=1);

require __DIR__ . '/routes.php';
require __DIR__ . '/../../../../bindings-php/tests/laravel.php';

use Hookseal\Delivery;
use Hookseal\Laravel\VerifyWebhook;
use Illuminate\Contracts\Http\Kernel;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\Route;

$app = Hookseal\Tests\laravel();
// This one takes no Delivery, so that nothing but the middleware keeps a request from it.
$handle = fn (Request $request) => handle($request->attributes->get(Delivery::class), $request->getContent());
$acknowledge = fn (Delivery $delivery, string $name) => note($delivery);
foreach (ROUTES as $path => $kind) {
    $app->singleton($kind, fn () => receiver($kind, fn (Request $request) => $request->route('name')));
    $group = Route::middleware(VerifyWebhook::using($kind))->prefix(dirname($path));
    $group->group(fn () => Route::any(basename($path), $kind === 'acknowledged' ? $acknowledge : $handle));
}
Route::any('/webhooks_status', fn () => 'open');

$app->make(Kernel::class)->handle(Request::capture())->send();
