<?php

declare(strict_types=1);

namespace Hookseal\Internal;

/**
 * What this package uses of include/hookseal.h, with no names of parameters and with void * for other pointers.
 * Without preloading, FFI parses declarations anew for each request, so those that most never need stand apart.
 * DeclarationsTest holds them to the header.
 *
 * @internal
 */
final class Declarations
{
    public const RECEIVING = <<<'C'
        typedef struct { int status; char message[1024]; } hookseal_error;
        typedef struct {
            int64_t timestamp; size_t key_index; size_t id_len; bool has_timestamp; bool id_signed; char id[1025];
        } hookseal_delivery;
        typedef struct { hookseal_delivery delivery; hookseal_error error; } hookseal_verdict;
        typedef struct { uint16_t status; char headers[1024]; size_t body_len; char body[2048]; } hookseal_answer;
        void *hookseal_config_new(void);
        void hookseal_config_add_secret(void *, const char *, size_t);
        void hookseal_config_set(void *, const char *, size_t, const char *, size_t);
        void hookseal_config_free(void *);
        int hookseal_verifier_new(void *, void *, void *);
        void hookseal_verifier_free(void *);
        bool hookseal_body_signed(void *);
        int hookseal_body_limit(const char *, size_t, void *, void *);
        int hookseal_body_step_packed(uint64_t, const char *, size_t, uint64_t, int, void *, void *, void *);
        int hookseal_decide_packed(void *, uint64_t, int, const char *, size_t, const char *, size_t, int64_t,
            const char *, size_t, void *, void *, void *);

        C;

    public const OTHERS = <<<'C'
        typedef struct { size_t len; char text[8192]; } hookseal_text;
        typedef struct { char code[64]; char message[1024]; } hookseal_explanation;
        bool hookseal_reads_header(void *, const char *, size_t);
        int hookseal_verify_packed(void *, const char *, size_t, const char *, size_t, int64_t, const char *, size_t,
            void *, void *);
        const char *hookseal_verified_id(void *, const char *, size_t, const char *, size_t, int64_t, void *);
        int hookseal_verify_webhook_packed(const char *, size_t, const char *, size_t, const char *, size_t, int64_t);
        int hookseal_receive_packed(void *, const char *, size_t, const char *, size_t, int64_t, const char *, size_t,
            void *, void *, void *);
        int hookseal_explain_packed(void *, const char *, size_t, const char *, size_t, int64_t, const char *, size_t,
            void *, void *);
        int hookseal_challenge_response(void *, const char *, size_t, void *, void *);
        int hookseal_signer_new(void *, void *, void *);
        void hookseal_signer_free(void *);
        int hookseal_sign_packed(void *, const char *, size_t, int64_t, const char *, size_t, void *, void *);
        int hookseal_generate_secret(void *, void *);
        int hookseal_generate_key_pair(void *, void *, void *);
        const char *hookseal_status_name(int);
        int hookseal_status_kind(int);
        int hookseal_describe(int, void *);
        int hookseal_answer_failure(void *);
        const char *hookseal_body_type_message(void);
        const char *hookseal_version(void);
        int hookseal_providers(void *);
        int hookseal_hash_backend(void *);

        C;
}
