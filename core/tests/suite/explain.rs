//! What the vectors leave open about `explain`: its words, and facts that only an adapter has.

use crate::common::{NOW, Pair, context};
use hookseal::{Context, Draft, ExplanationCode, host};

#[test]
fn url_differs_says_how() {
    let Pair { signer, verifier } = Pair::of("square");
    let explain = |signed: &str, request_line: &str, context: Context| {
        let mut headers = signer.sign_with(b"{}", &Draft::new().timestamp(NOW).url(signed)).unwrap();
        headers.push(("REQUEST_URI", request_line.into()));
        let found = verifier.explain(&headers, b"{}", &context).unwrap();
        assert_eq!(found.code, ExplanationCode::UrlDiffers, "{signed}");
        found.message
    };
    let long = "https://a.example/in?f=1&e=1&d=1&c=1&b=1&a=1";
    for (signed, given, words) in [
        ("https://a.example/in", "http://a.example/in", "with https:// in place of http://. "),
        ("http://a.example/in/", "https://a.example/in", "http:// in place of https://, and a slash at the end"),
        ("https://a.example/in", "https://a.example/in/?a=1", "no slash at the end of its path, and its query dropped"),
        ("https://a.example/in?c=1&a=1&b=1", "https://a.example/in?a=1&b=1&c=1", "its query in another order"),
        (long, "https://a.example/in?a=1&b=1&c=1&d=1&e=1&f=1", "its query as in the request line"),
    ] {
        let message = explain(signed, long, context().url(given));
        assert!(message.contains(words), "{message}");
    }
    let configured = "https://a.example/in?a=1";
    assert!(explain(configured, "", context().url(configured).query("a=2")).contains("its own query"));
}

#[test]
fn the_sender_is_told_from_those_who_share_its_header() {
    for (provider, likely) in [
        ("github", &["github"][..]),
        ("intercom", &["intercom"]),
        ("gocardless", &["gocardless"]),
        ("svix", &["standard"]),
        ("airwallex", &["airwallex"]),
        ("meta", &["github", "meta"]),
    ] {
        assert_eq!(host::likely_providers(&Pair::of(provider).sign("{}"), b"{}"), likely);
    }
    let found = Pair::of("stripe").verifier.explain([("Authorization", "Bearer abc")], b"{}", &context()).unwrap();
    assert_eq!(found.code, ExplanationCode::MissingHeader);
}

#[test]
fn a_public_key_is_never_suggested_as_a_shared_secret() {
    let public_key = hookseal::generate_key_pair().unwrap().1;
    let headers = Pair::keyed("standard-text", &format!("whsec_{public_key}")).sign("{}");
    let found = hookseal::Verifier::new(public_key).unwrap().explain(&headers, b"{}", &context()).unwrap();
    assert_eq!(found.code, ExplanationCode::WrongSecretOrBody);
}
