<?php

declare(strict_types=1);

namespace Tests;

use Illuminate\Support\Facades\Route;

require_once __DIR__ . '/phpunit.php';
require_once __DIR__ . '/../../../bindings-php/tests/laravel.php';

/** The base of a new application's tests. It loads the files that stand beside the example. */
abstract class TestCase extends \Illuminate\Foundation\Testing\TestCase
{
    public function createApplication()
    {
        $folder = dirname($_SERVER['SCRIPT_FILENAME']);
        $this->app = \Hookseal\Tests\laravel();
        config(['services.stripe.webhook_secret' => getenv('STRIPE_WEBHOOK_SECRET')]);
        require "$folder/register.php";
        Route::prefix('api')->group("$folder/routes.php");
        return $this->app;
    }
}
