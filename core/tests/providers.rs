//! What the vectors cannot say about the other providers: handshakes, new keys, and a query taken from the request.

use hookseal::{Answer, Context, Draft, ErrorCode, Options, Outcome, Signer, Verifier, host};
use serde_json::json;

const NOW: i64 = 1_810_000_000;
const URL: &str = "https://example.com/hook";

fn new_pair(provider: &str) -> (Signer, Verifier) {
    let options = Options::new().provider(provider);
    let (secret, public_key) = host::generate_keys(&options).unwrap();
    let verifier = Verifier::with_options([public_key.as_ref().unwrap_or(&secret)], &options).unwrap();
    (Signer::with_options([secret], &options).unwrap(), verifier)
}

/// Nothing when the body is delivered to the application.
fn answer(signer: &Signer, verifier: &Verifier, body: &str) -> Option<Answer> {
    let headers = signer.sign(body.as_bytes()).unwrap();
    match verifier.receive(&headers, body.as_bytes(), &Context::new()).unwrap() {
        Outcome::Answer(answer) => Some(answer),
        Outcome::Deliver(_) => None,
    }
}

#[test]
fn every_provider_verifies_what_it_signs_with_new_keys() {
    assert!(hookseal::providers().any(|provider| provider == "stripe"));
    for provider in hookseal::providers() {
        let (signer, verifier) = new_pair(provider);
        if !host::signs_body(&verifier) {
            continue;
        }
        let mut body = json!({});
        let mut put = |path: &str, value| *path.split('.').fold(&mut body, |object, name| &mut object[name]) = value;
        put(host::body_id_field(&verifier).unwrap_or("a"), json!("evt_1"));
        if let Some((path, time)) = host::body_time_field(&verifier, NOW) {
            put(path, time.parse().unwrap());
        }
        let body = body.to_string().into_bytes();
        let url = host::url_for_body(&verifier, URL, &body);
        let headers = signer.sign_with(&body, &Draft::new().id("evt_1").timestamp(NOW).url(&*url)).unwrap();
        let check = |verifier: &Verifier| verifier.verify_with(&headers, &body, &Context::new().at(NOW).url(&*url));

        let delivery = check(&verifier).unwrap_or_else(|error| panic!("{provider}: {error}"));
        assert!(delivery.id().is_none_or(|id| id == "evt_1") && delivery.body_signed(), "{provider}");
        assert_eq!(check(&host::verifier_of(&signer)).unwrap().key_index(), 0, "{provider}");
        assert_eq!(check(&new_pair(provider).1).unwrap_err().code(), ErrorCode::SignatureMismatch, "{provider}");
    }
}

#[test]
fn slack_gets_its_challenge_back() {
    let (signer, verifier) = new_pair("slack");
    let reply = answer(&signer, &verifier, r#"{"token":"t","challenge":"c\u0031","type":"url_verification"}"#).unwrap();
    assert_eq!((reply.status, &*reply.body, reply.cause), (200, "c1", None));
    for event in [
        r#"{"type":"event_callback","challenge":"c1"}"#,
        r#"{"event":{"type":"url_verification","challenge":"c1"}}"#,
        "command=%2Fgo&type=url_verification&challenge=c1",
    ] {
        assert!(answer(&signer, &verifier, event).is_none(), "{event}");
    }
}

#[test]
fn discord_pings_are_answered_and_its_events_are_not() {
    let (signer, verifier) = new_pair("discord");
    for (ping, status, body) in [(r#"{"id":"1","type": 1}"#, 200, r#"{"type":1}"#), (r#"{"type":0}"#, 204, "")] {
        let reply = answer(&signer, &verifier, ping).unwrap();
        assert_eq!((reply.status, &*reply.body), (status, body));
        assert_eq!(reply.headers, [("content-type", "application/json".to_owned())]);
    }
    for event in [r#"{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}"#, r#"{"data":{"type":1},"type":2}"#] {
        assert!(answer(&signer, &verifier, event).is_none(), "{event}");
    }
}

#[test]
fn a_forged_handshake_is_refused() {
    for (provider, body) in [("slack", r#"{"type":"url_verification","challenge":"c"}"#), ("discord", r#"{"type":1}"#)]
    {
        let reply = answer(&new_pair(provider).0, &new_pair(provider).1, body).unwrap();
        assert_eq!((reply.status, reply.cause.unwrap().code()), (401, ErrorCode::SignatureMismatch));
    }
}

#[test]
fn twilio_json_verifies_with_the_query_of_the_request() {
    let (signer, verifier) = new_pair("twilio");
    assert_eq!(host::url_for_body(&verifier, URL, b"a=1"), URL);
    let called = host::url_for_body(&verifier, URL, b"{}");
    let query = "bodySHA256=44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    assert_eq!(called, format!("{URL}?{query}"));
    let headers = signer.sign_with(b"{}", &Draft::new().url(&*called)).unwrap();
    assert!(verifier.verify_with(&headers, b"{}", &Context::new().url(URL).query(query)).is_ok());
    assert!(verifier.verify_with(&headers, b"{}", &Context::new().url(URL)).is_err());
}
