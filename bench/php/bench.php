<?php

declare(strict_types=1);

// Prints one measurement a line.

use Hookseal\Verifier;

require __DIR__ . '/common.php';
require __DIR__ . '/hand_written.php';

$secret = REQUEST['secret'];
$key = key_of($secret);
$verifier = new Verifier($secret);

$body = body_of(100 << 20);
$headers = headers_for($secret, $body);
// Resets the peak, which making the body has raised.
file_put_contents('/proc/self/clear_refs', '5');
$before = process_bytes('VmHWM');
$verifier->verify($headers, $body);
$bytes = max(0, process_bytes('VmHWM') - $before);
echo json_encode(['language' => 'php', 'case' => 'memory_100mib', 'bytes' => $bytes]), "\n";

foreach (REQUEST['sizes'] as $size) {
    $body = body_of($size);
    $headers = headers_for($secret, $body);
    $message = "{$headers['webhook-id']}.{$headers['webhook-timestamp']}.$body";
    report('verify', $size, race(
        hookseal: fn () => $verifier->verify($headers, $body),
        stdlib: fn () => verify_by_hand($key, $headers, $body),
        floor: fn () => hash_hmac('sha256', $message, $key, true),
    ));
}

$body = body_of(256);
$headers = headers_for($secret, $body);
report('one_line', 256, race(
    hookseal: fn () => Hookseal\verify_webhook($secret, $headers, $body),
    stdlib: fn () => verify_by_hand(key_of($secret), $headers, $body),
));

$forged = headers_for(Hookseal\generate_secret(), $body);
report('refusal', 256, race(
    hookseal: fn () => is_refused($verifier, $forged, $body),
    hookseal_receive: fn () => $verifier->receive($forged, $body)->error,
    hookseal_one_line: fn () => !Hookseal\verify_webhook($secret, $forged, $body),
    stdlib: fn () => !verify_by_hand($key, $forged, $body),
));

[$signingKey, $publicKey] = Hookseal\generate_key_pair();
[$verifier, $key, $signed] = [new Verifier($publicKey), key_of($publicKey), headers_for($signingKey, $body)];
report('ed25519', 256, race(
    hookseal: fn () => $verifier->verify($signed, $body),
    stdlib: fn () => verify_ed25519_by_hand($key, $signed, $body),
));

// The package loads its library on first use, so the import includes making a verifier.
$start = fn (string $code) => fn () => proc_close(
    proc_open([PHP_BINARY, '-d', 'include_path=' . get_include_path(), '-r', $code], [], $pipes),
) === 0;
$starts = race(empty: $start(';'), used: $start("require 'vendor/autoload.php'; new Hookseal\\Verifier('$secret');"));
report('import', 0, ['hookseal' => max(0, $starts['used'] - $starts['empty'])]);
