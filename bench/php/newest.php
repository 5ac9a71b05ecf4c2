<?php

declare(strict_types=1);

// Times hand-written code alone, for a PHP that has SHA instructions but no FFI, as conda-forge's newest has.

require __DIR__ . '/common.php';
require __DIR__ . '/hand_written.php';

$key = key_of(REQUEST['secret']);
foreach (REQUEST['sizes'] as $size) {
    [$id, $now, $body] = [REQUEST['id'], time(), body_of($size)];
    $signature = 'v1,' . base64_encode(hash_hmac('sha256', "$id.$now.$body", $key, true));
    $headers = ['webhook-id' => $id, 'webhook-timestamp' => "$now", 'webhook-signature' => $signature];
    $headers += REQUEST['other_headers'];
    report('verify', $size, race(stdlib_newest: fn () => verify_by_hand($key, $headers, $body)));
}
