<?php

declare(strict_types=1);

namespace Hookseal\Internal;

use FFI;
use FFI\CData;
use SensitiveParameter;

/**
 * Owns a verifier or signer in the library. The keys live there, out of reach of every way PHP has to dump an object.
 *
 * @internal
 */
final class Handle
{
    /** Null once freed, which the library refuses: at shutdown, another destructor may run after this one. */
    public ?CData $pointer = null;
    public readonly Library $library;

    /**
     * @param 'verifier'|'signer' $kind
     * @param \Closure(): mixed $secrets From {@see conceal()}.
     * @param array<array-key, mixed> $options By the library's names.
     */
    public function __construct(
        private readonly string $kind,
        #[SensitiveParameter] \Closure $secrets,
        #[SensitiveParameter] array $options,
    ) {
        $texts = is_array($secrets()) ? $secrets() : [$secrets()];
        $secrets = null;
        $this->library = Library::get();
        $ffi = $this->library->receiving;
        $config = $ffi->hookseal_config_new();
        try {
            foreach ($texts as $secret) {
                // An unset variable gives null, or false from getenv(); the library says what to do about it.
                $secret = $secret === false ? '' : $secret ?? '';
                if (!is_string($secret)) {
                    throw new \TypeError('Each secret must be a string, ' . get_debug_type($secret) . ' given');
                }
                $ffi->hookseal_config_add_secret($config, $secret, strlen($secret));
            }
            foreach ($options as $name => $value) {
                if ($value !== null) {
                    // Casting a float would round it to the "precision" setting.
                    $text = is_string($value) ? $value : (is_scalar($value) ? var_export($value, true) : '');
                    $ffi->hookseal_config_set($config, "$name", strlen("$name"), $text, strlen($text));
                }
            }
            $pointer = $ffi->new('void *');
            $status = $this->ffi()->{"hookseal_{$kind}_new"}($config, FFI::addr($pointer), $this->library->errorOut);
            $this->library->check($status);
            $this->pointer = $pointer;
        } finally {
            $ffi->hookseal_config_free($config);
        }
    }

    /**
     * Moves secrets out of a parameter. PHP 8.1 knows no SensitiveParameter, and a trace shows what each parameter
     * holds at the time.
     *
     * @return \Closure(): mixed
     */
    public static function conceal(mixed &$parameter): \Closure
    {
        [$secrets, $parameter] = [$parameter, null];
        return static fn (): mixed => $secrets;
    }

    public function __destruct()
    {
        [$pointer, $this->pointer] = [$this->pointer, null];
        if ($pointer !== null) {
            $this->ffi()->{"hookseal_{$this->kind}_free"}($pointer);
        }
    }

    /** @return array{} */
    public function __debugInfo(): array
    {
        return [];
    }

    private function ffi(): FFI
    {
        return $this->kind === 'verifier' ? $this->library->receiving : $this->library->others();
    }

    private function __clone()
    {
    }
}
