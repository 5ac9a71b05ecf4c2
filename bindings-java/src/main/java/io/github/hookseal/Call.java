package io.github.hookseal;

/** What the native library can be asked, in the order of the table in native/calls.rs. */
enum Call {
    VERIFY,
    RECEIVE,
    EXPLAIN,
    CHALLENGE_RESPONSE,
    CHECK_VERIFIER,
    KEEP,
    FORGET,
    CHECK_SIGNER,
    SIGN,
    GENERATE_SECRET,
    GENERATE_KEY_PAIR,
    INVALID_JSON,
    CHECK_FILTER,
    COVERS,
    STEP,
    DECIDE,
    ABOUT
}
