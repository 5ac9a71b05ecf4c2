<?php

declare(strict_types=1);

// Times whole requests through nginx and php-fpm, and prints one measurement a line.

use Hookseal\Tests\Fpm;

require __DIR__ . '/common.php';
require __DIR__ . '/../../bindings-php/tests/Fpm.php';

$body = body_of(256);
$headers = headers_for(REQUEST['secret'], $body);
$preloaded = new Fpm(__DIR__ . '/web.php', ['HOOKSEAL_SECRET' => REQUEST['secret']]);
$plain = new Fpm(__DIR__ . '/web.php', ['HOOKSEAL_SECRET' => REQUEST['secret'], 'PHP_SETTINGS' => 'ffi.enable=true']);
$post = fn (Fpm $server, string $path) => fn () => $server->post($headers, $body, $path)[0] === 204;
report('fpm_request', 256, race(
    hookseal: $post($preloaded, '/composer/hookseal'),
    hookseal_not_preloaded: $post($plain, '/composer/hookseal'),
    stdlib: $post($preloaded, '/composer/stdlib'),
    hookseal_no_composer: $post($preloaded, '/bare/hookseal'),
    stdlib_no_composer: $post($preloaded, '/bare/stdlib'),
));
