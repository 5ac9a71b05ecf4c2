//! Refusals that share a code, and differ in what they tell the user to do.

use hookseal::{Context, Draft, Options, Signer, Verifier, generate_key_pair, generate_secret};

use crate::common::{Pair, URL};

#[test]
fn the_wrong_half_of_a_key_pair_is_named() {
    let (signing_key, public_key) = generate_key_pair().unwrap();
    assert!(Verifier::new(signing_key).unwrap_err().to_string().contains("Use the public key"));
    assert!(Signer::new(public_key).unwrap_err().to_string().contains("Use the signing key"));
}

#[test]
fn a_challenge_that_is_turned_off_is_told_from_a_provider_that_has_none() {
    let off = Verifier::with_options([generate_secret().unwrap()], &Options::new().challenge(false)).unwrap();
    assert!(off.challenge_response("a").unwrap_err().to_string().contains("challenge option"));
    assert!(Pair::of("github").verifier.challenge_response("a").unwrap_err().to_string().contains("provider option"));
}

#[test]
fn a_mismatch_mentions_the_query_only_where_a_signed_one_was_replaced() {
    let url = format!("{URL}?a=1");
    let mentions_it = |provider, url: &str, query| {
        let Pair { signer, verifier } = Pair::of(provider);
        let headers = signer.sign_with(b"{}", &Draft::new().url(url)).unwrap();
        let refusal = verifier.verify_with(&headers, b"[]", &Context::new().url(url).query(query)).unwrap_err();
        refusal.to_string().contains("query differs")
    };
    assert!(mentions_it("square", &url, "a=2"));
    assert!(!mentions_it("square", &url, "a=1") && !mentions_it("square", URL, "a=2"));
    assert!(!mentions_it("github", &url, "a=2"));
}

#[test]
fn a_name_is_suggested_within_one_slip_in_four_letters() {
    let suggests = |name| {
        let refusal = Verifier::with_options(["key"], &Options::new().provider(name)).unwrap_err();
        refusal.to_string().contains("Did you mean")
    };
    assert_eq!(["zoon", "strxxe", "bitbuxxet"].map(suggests), [true, false, true]);
}
