<?php

declare(strict_types=1);

require 'tests/docs/around/laravel_app.php';

// EXAMPLE

run_tests(WebhookTest::class);
