<?php

declare(strict_types=1);

namespace Hookseal\Tests;

use Illuminate\Config\Repository;
use Illuminate\Contracts\Debug\ExceptionHandler;
use Illuminate\Contracts\Http\Kernel;
use Illuminate\Foundation;
use Illuminate\Support\Facades\Facade;

require_once 'Illuminate/autoload.php';

/** A Laravel application with no files of its own, and the global middleware that changes a request's input. */
function laravel(): Foundation\Application
{
    $app = new Foundation\Application(sys_get_temp_dir());
    $app->instance('env', 'production');
    $app->instance('config', new Repository([
        'app' => ['url' => 'http://localhost', 'debug' => false],
        'logging' => ['default' => 'php', 'channels' => ['php' => ['driver' => 'errorlog']]],
        'view' => ['paths' => [], 'compiled' => sys_get_temp_dir()],
    ]));
    $app->instance('request', \Illuminate\Http\Request::create('/'));
    Facade::clearResolvedInstances();
    Facade::setFacadeApplication($app);
    $app->register(\Illuminate\Filesystem\FilesystemServiceProvider::class);
    $app->register(\Illuminate\View\ViewServiceProvider::class);
    $app->singleton(ExceptionHandler::class, fn () => new class ($app) extends Foundation\Exceptions\Handler {
        protected function shouldReturnJson($request, \Throwable $e)
        {
            return true;
        }
    });
    $app->singleton(Kernel::class, fn () => new class ($app, $app['router']) extends Foundation\Http\Kernel {
        protected $bootstrappers = [Foundation\Bootstrap\BootProviders::class];
        protected $middleware = [
            Foundation\Http\Middleware\TrimStrings::class,
            Foundation\Http\Middleware\ConvertEmptyStringsToNull::class,
        ];
    });
    return $app;
}
