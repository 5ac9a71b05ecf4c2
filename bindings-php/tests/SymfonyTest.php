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
use Symfony\Component\HttpKernel\Event\ControllerEvent;
use Symfony\Component\HttpKernel\HttpKernel;
use Symfony\Component\HttpKernel\KernelEvents;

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

    public function testNoLaterListenerCanPutTheControllerBackForAForgery(): void
    {
        $dispatcher = new EventDispatcher();
        $restore = fn (ControllerEvent $event) => $event->setController(fn () => new Response('ran'));
        $dispatcher->addListener(KernelEvents::CONTROLLER, $restore, -1);
        $response = self::post(fn (Delivery $events) => null, dispatcher: $dispatcher, body: 'forged');
        $this->assertSame(401, $response->getStatusCode());
    }

    private static function post(
        Closure $controller,
        bool $hasListener = true,
        EventDispatcher $dispatcher = new EventDispatcher(),
        string $body = EVENT,
    ): Response {
        $receivers = new ServiceLocator(['events' => fn () => new Receiver(new Verifier(SECRET))]);
        $hasListener && $dispatcher->addSubscriber(new WebhookListener($receivers));
        $request = Request::create('/', 'POST', content: $body);
        $request->headers->add(signed());
        $request->attributes->set('_controller', $controller);
        return (new HttpKernel($dispatcher, new ControllerResolver()))->handle($request, catch: false);
    }
}
