<?php

declare(strict_types=1);

// On the command line, this file serves itself under php-fpm and sends it a signed request and an unsigned one.

if (PHP_SAPI !== 'cli') {
    // EXAMPLE
    exit;
}

require 'vendor/autoload.php';
require 'bindings-php/tests/Fpm.php';

$body = '{"action":"opened"}';
$signed = (new Hookseal\Signer(getenv('GITHUB_WEBHOOK_SECRET'), provider: 'github'))->sign($body);
$server = new Hookseal\Tests\Fpm(__FILE__);
echo $server->post($signed, $body)[0], ' ', $server->post([], $body)[0], "\n", $server->log();
