<?php

declare(strict_types=1);

namespace Hookseal\Tests;

use Closure;
use Hookseal\Delivery;
use Hookseal\Receiver;
use Hookseal\Symfony\WebhookListener;
use Hookseal\Verifier;
use PHPUnit\Framework\TestCase;
use Symfony\Component\DependencyInjection\ServiceLocator;
use Symfony\Component\EventDispatcher\EventDispatcher;
use Symfony\Component\HttpFoundation\Request;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\HttpKernel\Controller\ControllerResolver;
use Symfony\Component\HttpKernel\HttpKernel;

/** What can go wrong in setting the listener up. The suite in tests/adapters covers its answers. */
final class SymfonyTest extends TestCase
{
    public function testWithoutTheListenerTheControllerCannotRun(): void
    {
        $controller = fn (Delivery $events) => new Response($events->body);
        $this->assertSame(EVENT, self::post($controller)->getContent());
        $this->assertStringContainsString('"$events"', thrown(fn () => self::post($controller, false))->getMessage());
    }

    public function testAMisspeltOrOptionalParameterIsAnError(): void
    {
        foreach ([fn (Delivery $evnets) => null, fn (?Delivery $events = null) => null] as $controller) {
            $this->assertSame('invalid_option', thrown(fn () => self::post($controller))->errorCode);
        }
    }

    public function testAControllerThatReturnsSomethingElseIsNotAnsweredFor(): void
    {
        $this->assertSame(204, self::post(fn (Delivery $events) => null)->getStatusCode());
        foreach ([fn (Delivery $events) => 'text', fn () => null] as $controller) {
            $this->assertStringContainsString('must return', thrown(fn () => self::post($controller))->getMessage());
        }
    }

    private static function post(Closure $controller, bool $hasListener = true): Response
    {
        $receivers = new ServiceLocator(['events' => fn () => new Receiver(new Verifier(SECRET))]);
        $dispatcher = new EventDispatcher();
        $hasListener && $dispatcher->addSubscriber(new WebhookListener($receivers));
        $request = Request::create('/', 'POST', content: EVENT);
        $request->headers->add(signed());
        $request->attributes->set('_controller', $controller);
        return (new HttpKernel($dispatcher, new ControllerResolver()))->handle($request, catch: false);
    }
}
