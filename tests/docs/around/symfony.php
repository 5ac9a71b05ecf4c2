<?php

declare(strict_types=1);

// phpcs:disable PSR1.Classes.ClassDeclaration.MissingNamespace

require 'tests/docs/around/phpunit.php';
require 'Symfony/Bundle/FrameworkBundle/autoload.php';
require 'bindings-php/tests/SymfonyKernel.php';
require __DIR__ . '/WebhookController.php';

/** The page's own services.yaml under a new application's defaults, and the route that it names. */
final class DocsKernel extends Hookseal\Tests\SymfonyKernel
{
    public function __construct()
    {
        preg_match('/^```yaml\n(.*?)^```/ms', file_get_contents('docs/frameworks-php.md'), $block);
        $defaults = "services:\n    _defaults: { autowire: true, autoconfigure: true }";
        file_put_contents(__DIR__ . '/services.yaml', str_replace('services:', $defaults, $block[1]));
        parent::__construct(
            __DIR__,
            fn ($container) => $container->import(__DIR__ . '/services.yaml'),
            fn ($routes) => $routes->add('webhooks', '/webhooks')->controller(App\Controller\WebhookController::class),
        );
    }
}

$_SERVER['KERNEL_CLASS'] = DocsKernel::class;

// EXAMPLE

run_tests(WebhookTest::class);
