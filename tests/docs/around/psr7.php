<?php

declare(strict_types=1);

require 'vendor/autoload.php';
require 'Nyholm/Psr7/autoload.php';

// EXAMPLE
