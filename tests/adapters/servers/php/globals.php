<?php

declare(strict_types=1);

require __DIR__ . '/routes.php';

if ($_SERVER['DOCUMENT_URI'] === '/parsed') {
    json_decode(file_get_contents('php://input'));
}
$kind = kind_of_route();
$receiver = receiver($kind, fn (array $server) => basename($server['DOCUMENT_URI']));
if ($kind === 'acknowledged') {
    $receiver->handleGlobals(note(...), acknowledge: true);
} else {
    $receiver->handleGlobals(fn ($delivery) => print handle($delivery, file_get_contents('php://input')));
}
