/* A whole adapter on hookseal_body_step and hookseal_decide, with a user's scheme, fed from memory. */
#include <assert.h>
#include <hookseal.h>
#include <stdio.h>
#include <string.h>

#define TEXT(s) s, strlen(s)
#define LIMIT 16
#define NOW 1800000000

static hookseal_answer answer;
static hookseal_error error;
static char signature[65];

/* The stream gives a byte at a time, and then ends as `ending` says. */
static hookseal_status serve(const hookseal_verifier *verifier, const char *length, const char *sent, int ending) {
    hookseal_pair headers[] = {{TEXT("Content-Length"), TEXT(length)}, {TEXT("Acme-Signature"), TEXT(signature)}};
    hookseal_pair explain = {TEXT("explain"), TEXT("true")};
    char body[LIMIT + 1];
    size_t read = 0;
    int stream = HOOKSEAL_STREAM_OPEN;
    for (;;) {
        uint64_t wanted;
        hookseal_status status = hookseal_body_step(LIMIT, headers, 2, read, stream, &wanted, &answer, &error);
        if (status != HOOKSEAL_OK) return status;
        if (wanted == 0) break;
        if (*sent) body[read++] = *sent++;
        else stream = ending;
    }
    return hookseal_decide(verifier, LIMIT, stream, headers, 2, body, read, NOW, &explain, 1, NULL, &answer, &error);
}

int main(void) {
    hookseal_verifier *verifier;
    hookseal_signer *signer;
    hookseal_text lines;
    hookseal_config *config = hookseal_config_new();
    hookseal_config_add_secret(config, TEXT("an example"));
    hookseal_config_set(config, TEXT("scheme"), TEXT("{\"header\": \"Acme-Signature\"}"));
    assert(!hookseal_verifier_new(config, &verifier, NULL) && !hookseal_signer_new(config, &signer, NULL));
    assert(!hookseal_sign(signer, TEXT("{}"), NOW, NULL, 0, &lines, NULL));
    assert(sscanf(lines.text, "acme-signature: %64s", signature) == 1);
    assert(hookseal_body_signed(verifier) && !hookseal_body_signed(NULL));

    assert(serve(verifier, "2", "{}", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_OK && answer.status == 204);
    assert(serve(verifier, "", "{}\n", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_SIGNATURE_MISMATCH && answer.status == 401);
    assert(strstr(error.message, "body_whitespace_changed") && !strstr(answer.body, "whitespace"));
    assert(serve(NULL, "2", "{}", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_UNKNOWN_ENDPOINT && answer.status == 401);
    assert(serve(NULL, "17", "", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_BODY_TOO_LARGE && answer.status == 413);
    assert(serve(verifier, "", "far more than the limit allows", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_BODY_TOO_LARGE);
    assert(serve(verifier, "2", "{", HOOKSEAL_STREAM_BROKEN) == HOOKSEAL_BODY_INCOMPLETE && answer.status == 400);
    assert(serve(verifier, "2", "{", HOOKSEAL_STREAM_ENDED_UNSURE) == HOOKSEAL_BODY_INCOMPLETE);
    assert(serve(verifier, "3", "{}", HOOKSEAL_STREAM_KEPT) == HOOKSEAL_OK);
    assert(serve(verifier, "", "", HOOKSEAL_STREAM_CONSUMED) == HOOKSEAL_BODY_CONSUMED && answer.status == 500);
    assert(serve(verifier, "2", "{}", 99) == HOOKSEAL_INVALID_ARGUMENT && answer.status == 500);

    hookseal_verdict verdict;
    char block[8 + 14 + 65] = {14, 0, 0, 0, 64};
    sprintf(block + 8, "Acme-Signature%s", signature);
    assert(hookseal_verified_id(verifier, block, sizeof block - 1, TEXT("{}"), NOW, &verdict) == verdict.delivery.id);
    assert(!hookseal_verified_id(verifier, block, sizeof block - 1, TEXT("{}"), NOW, NULL));
    assert(!hookseal_verified_id(verifier, block, sizeof block - 1, TEXT("[]"), NOW, &verdict));
    assert(verdict.error.status == HOOKSEAL_SIGNATURE_MISMATCH);

    hookseal_signer_free(signer);
    hookseal_verifier_free(verifier);
    hookseal_config_free(config);
    puts("C adapter: passed");
}
