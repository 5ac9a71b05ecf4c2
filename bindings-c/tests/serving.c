/* Whole servers, with a user's scheme, fed from memory. */
#include <assert.h>
#include <hookseal.h>
#include <hookseal_call.h>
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

static hookseal_result *result;

static hookseal_status guard(const hookseal_verifier *verifier, const char *length, const char *body, int stream) {
    hookseal_pair headers[] = {{TEXT("Content-Length"), TEXT(length)}, {TEXT("Acme-Signature"), TEXT(signature)}};
    hookseal_result_free(result);
    return hookseal_guard(verifier, LIMIT, stream, headers, 2, TEXT(body), NOW, NULL, 0, &result);
}

static void results_have_the_event_and_the_answer(const hookseal_verifier *verifier) {
    assert(guard(verifier, "2", "{", HOOKSEAL_STREAM_OPEN) == HOOKSEAL_READ_MORE);
    assert(hookseal_result_wanted(result) == LIMIT && !hookseal_result_key(result));
    assert(guard(verifier, "2", "{}", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_OK);
    assert(*hookseal_result_key(result) && !hookseal_result_id(result) && !hookseal_result_timestamp(result));
    assert(hookseal_result_http_status(result) == 204 && !hookseal_result_message(result));
    assert(guard(verifier, "17", "", HOOKSEAL_STREAM_OPEN) == HOOKSEAL_BODY_TOO_LARGE && hookseal_result_closes(result));
    assert(guard(NULL, "2", "{}", HOOKSEAL_STREAM_ENDED) == HOOKSEAL_UNKNOWN_ENDPOINT && !hookseal_result_closes(result));
    assert(strstr(hookseal_result_message(result), "hookseal refused a webhook (unknown_endpoint)"));
    assert(strlen(hookseal_result_http_body(result)) == hookseal_result_http_body_len(result));
    assert(strstr(hookseal_result_http_headers(result), "content-type: "));
    assert(guard(verifier, "2", "{}", 99) == HOOKSEAL_INVALID_ARGUMENT && hookseal_result_http_status(result) == 500);
    hookseal_result_free(result);
    assert(hookseal_check(verifier, NULL, 0, NULL, 0, NOW, NULL, 0, NULL) == HOOKSEAL_INVALID_ARGUMENT);
    assert(!hookseal_result_key(NULL) && !hookseal_result_http_status(NULL));
}

static void a_limit_of_zero_is_the_default(const hookseal_verifier *verifier) {
    hookseal_pair headers[] = {{TEXT("Content-Length"), TEXT("2")}, {TEXT("Acme-Signature"), TEXT(signature)}};
    uint64_t wanted;
    assert(!hookseal_body_step(0, headers, 2, 0, HOOKSEAL_STREAM_OPEN, &wanted, &answer, &error) && wanted >= 2);
    assert(!hookseal_decide(verifier, 0, HOOKSEAL_STREAM_ENDED, headers, 2, TEXT("{}"), NOW, NULL, 0, NULL, &answer, &error));
}

static void a_panic_is_an_error(void) {
    char frame[32] = {22}, reply[4096] = {0};
    assert(hookseal_call(NULL, frame, sizeof frame, NULL, 0, reply, sizeof reply) < sizeof reply);
    assert(reply[0] == 1 && reply[16] == HOOKSEAL_INTERNAL);
    hookseal_call(NULL, frame, sizeof frame, NULL, 1, reply, sizeof reply);
    assert(reply[16] == HOOKSEAL_INVALID_ARGUMENT && !hookseal_open(NULL, 0, NULL, 0));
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

    results_have_the_event_and_the_answer(verifier);
    a_limit_of_zero_is_the_default(verifier);
    a_panic_is_an_error();

    hookseal_signer_free(signer);
    hookseal_verifier_free(verifier);
    hookseal_config_free(config);
    puts("C server: passed");
}
