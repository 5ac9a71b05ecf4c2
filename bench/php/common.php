<?php

declare(strict_types=1);

require 'vendor/autoload.php';

define('REQUEST', json_decode(file_get_contents(__DIR__ . '/../request.json'), true));

function body_of(int $size): string
{
    return '{"data":"' . str_repeat('x', $size - 11) . '"}';
}

function headers_for(string $secret, string $body): array
{
    return REQUEST['other_headers'] + (new Hookseal\Signer($secret))->sign($body, REQUEST['id']);
}

function is_refused(Hookseal\Verifier $verifier, array $headers, string $body): bool
{
    try {
        return !$verifier->verify($headers, $body);
    } catch (Hookseal\VerificationError) {
        return true;
    }
}

/** A size from Linux, which also sees what the C library allocates. */
function process_bytes(string $field): int
{
    return 1024 * (int) explode("$field:", file_get_contents('/proc/self/status'))[1];
}

function nanoseconds_each(Closure $run, int $calls): float
{
    $start = hrtime(true);
    for ($call = 0; $call < $calls; $call++) {
        $run() || throw new LogicException('Wrong answer');
    }
    return (hrtime(true) - $start) / $calls;
}

/** Each contender's best round, of many that last about 2 ms and take turns. */
function race(Closure ...$contenders): array
{
    $best = array_map(fn ($run) => nanoseconds_each($run, 1), $contenders);
    for ($end = microtime(true) + 2; microtime(true) < $end;) {
        foreach ($contenders as $name => $run) {
            $best[$name] = min($best[$name], nanoseconds_each($run, (int) ceil(2e6 / $best[$name])));
        }
    }
    return $best;
}

function report(string $case, int $size, array $times): void
{
    foreach ($times as $contender => $ns) {
        echo json_encode(['language' => 'php', ...compact('case', 'size', 'contender'), 'ns' => round($ns)]), "\n";
    }
}
