<?php

declare(strict_types=1);

// phpcs:disable PSR1.Classes.ClassDeclaration.MissingNamespace

require 'vendor/autoload.php';
require 'bindings-php/tests/laravel.php';

final class Account
{
    public static function firstWhere(string $column, string $value): ?object
    {
        return [$column, $value] === ['slug', 'acme'] ? (object) ['webhook_secret' => getenv('WEBHOOK_SECRET')] : null;
    }
}

$app = Hookseal\Tests\laravel();
(function () {
    // EXAMPLE
})->call(new class ($app) extends Illuminate\Support\ServiceProvider {
});

$middleware = Hookseal\Laravel\VerifyWebhook::using('webhooks.accounts');
$app['router']->post('/webhooks/{account}', fn () => null)->middleware($middleware);
foreach (['acme', 'other'] as $account) {
    $request = Illuminate\Http\Request::create("/webhooks/$account", 'POST', content: '{}');
    $request->headers->add((new Hookseal\Signer(getenv('WEBHOOK_SECRET')))->sign('{}'));
    echo $app->make(Illuminate\Contracts\Http\Kernel::class)->handle($request)->getStatusCode(), ' ';
}
