<?php

declare(strict_types=1);

require_once 'vendor/autoload.php';
require_once 'PHPUnit/Autoload.php';

function run_tests(string $class): void
{
    $result = (new PHPUnit\Framework\TestSuite($class))->run();
    foreach ([...$result->errors(), ...$result->failures(), ...$result->warnings()] as $failure) {
        echo $failure->getExceptionAsString();
    }
    echo count($result->passed()), " passed\n";
}
