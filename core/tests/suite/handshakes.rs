use crate::common::{Headers, Pair, answer_in, cause, context};
use hookseal::{Answer, ErrorCode, Options, Signer, Verifier, generate_secret, host};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

const UNSIGNED: &Headers = &Vec::new();

fn is_echo(answer: &Answer, text: &str) -> bool {
    let has = |name, value: &str| answer.headers.iter().any(|header| header.0 == name && header.1.starts_with(value));
    (answer.status, &*answer.body) == (200, text)
        && has("content-type", "text/plain")
        && has("x-content-type-options", "nosniff")
}

fn is_empty_200(answer: Option<Answer>) -> bool {
    answer.is_some_and(|answer| cause(&answer) == (200, None) && answer.body.is_empty())
}

fn json_of(answer: &Answer) -> Value {
    serde_json::from_str(&answer.body).unwrap()
}

const SIGNED: [(&str, &str); 9] = [
    ("slack", r#"{"type":"url_verification","challenge":"c"}"#),
    ("discord", r#"{"type":1}"#),
    ("twitch", r#"{"challenge":"c","subscription":{}}"#),
    ("zoom", r#"{"event":"endpoint.url_validation","payload":{"plainToken":"c"}}"#),
    ("front", r#"{"type":"sync"}"#),
    ("line", r#"{"destination":"U1","events":[]}"#),
    ("xero", r#"{"events": [ ],"entropy":"S0m3r4N"}"#),
    ("terraform", r#"{"notifications":[{"trigger":"verification"}]}"#),
    ("mandrill", "mandrill_events=%5B%5D"),
];

#[test]
fn a_signed_handshake_is_answered_only_once_it_verifies() {
    for (provider, body) in SIGNED {
        let pair = Pair::of(provider);
        let by = |sender: &Pair| [sender.sign(body), vec![("X-Front-Challenge", "c".into())]].concat();
        assert_eq!(cause(&pair.post(&by(&pair), body).unwrap()), (200, None), "{provider}");
        let forged = pair.post(&by(&Pair::of(provider)), body).unwrap();
        assert_eq!(cause(&forged), (401, Some(ErrorCode::SignatureMismatch)), "{provider}");
    }
}

#[test]
fn an_event_that_resembles_a_handshake_is_delivered() {
    for (provider, event) in [
        ("slack", r#"{"type":"event_callback","challenge":"c1"}"#),
        ("slack", r#"{"event":{"type":"url_verification","challenge":"c1"}}"#),
        ("slack", r#"{"event":{"text":"a&ssl_check=1&b"}}"#),
        ("slack", "command=%2Fgo&type=url_verification&challenge=c1&text=%26ssl_check%3D1"),
        ("discord", r#"{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}"#),
        ("discord", r#"{"data":{"type":1},"type":2}"#),
        ("twitch", r#"{"challenge":"c","event":{}}"#),
        ("zoom", r#"{"event":"meeting.started","payload":{"plainToken":"c"}}"#),
        ("front", r#"{"type":"inbound_received"}"#),
        ("line", r#"{"events":[{}]}"#),
        ("terraform", r#"{"notifications":[{"trigger":"run:created"}]}"#),
        ("mandrill", "mandrill_events=%5B%7B%7D%5D"),
        ("notion", r#"{"id":"1","data":{"verification_token":"t"}}"#),
        ("woocommerce", "webhook_id=1&action=paid"),
    ] {
        let pair = Pair::of(provider);
        let headers = [pair.sign(event), vec![("X-Front-Challenge", "c".into())]].concat();
        assert!(pair.post(&headers, event).is_none(), "{provider}: {event}");
    }
}

#[test]
fn a_challenge_comes_back_as_plain_text() {
    let slack = Pair::of("slack").post_signed(r#"{"token":"t","challenge":"c\u0031","type":"url_verification"}"#);
    assert!(is_echo(&slack.unwrap(), "c1"));
    assert!(is_echo(&Pair::of("twitch").post_signed(r#"{"challenge":"c1"}"#).unwrap(), "c1"));

    let dropbox = Pair::of("dropbox");
    assert!(is_echo(&dropbox.without_body("GET", "challenge=%3Cscript%3E"), "<script>"));
    assert!(is_echo(&dropbox.without_body("GET", &format!("challenge={}", "a".repeat(2000))), &"a".repeat(2000)));
    for (method, query) in [("GET", format!("challenge={}", "a".repeat(2001))), ("POST", "challenge=a".into())] {
        assert_eq!(dropbox.without_body(method, &query).status, 401);
    }
    let in_url = context().url("https://example.com/hook?challenge=c1").method("GET");
    assert!(is_echo(&answer_in(dropbox.verifier.receive(UNSIGNED, b"", &in_url)).unwrap(), "c1"));
}

#[test]
fn discord_pings_get_a_content_type() {
    for (ping, status, body) in [(r#"{"id":"1","type": 1}"#, 200, r#"{"type":1}"#), (r#"{"type":0}"#, 204, "")] {
        let reply = Pair::of("discord").post_signed(ping).unwrap();
        assert_eq!((reply.status, &*reply.body), (status, body));
        assert_eq!(reply.headers, [("content-type", "application/json".to_owned())]);
    }
}

#[test]
fn an_unsigned_ping_gets_an_empty_200() {
    for provider in ["trello", "intercom", "mandrill"] {
        assert!(is_empty_200(Some(Pair::of(provider).without_body("HEAD", ""))), "{provider}");
        assert_eq!(Pair::of(provider).without_body("GET", "").status, 401);
    }
    let refused = Pair::of("github").without_body("HEAD", "");
    assert_eq!((refused.status, &*refused.body), (401, ""));

    assert!(is_empty_200(Pair::of("slack").post(UNSIGNED, "ssl_check=1&token=abc")));
    assert!(is_empty_200(Some(Pair::of("slack").without_body("GET", "ssl_check=1"))));
    assert!(is_empty_200(Pair::of("woocommerce").post(UNSIGNED, "webhook_id=12")));
    assert_eq!(Pair::of("woocommerce").post(UNSIGNED, "webhook_id=").unwrap().status, 401);
    assert_eq!(Pair::of("slack").post(UNSIGNED, "ssl_check=0").unwrap().status, 401);
}

#[test]
fn mandrills_published_key_serves_for_an_empty_batch_alone() {
    let (ours, published) = (Pair::of("mandrill"), Pair::keyed("mandrill", "test-webhook"));
    let sent = |body| ours.post(&published.sign(body), body);
    assert!(is_empty_200(sent("mandrill_events=[]")));
    assert_eq!(sent("mandrill_events=[{}]").unwrap().status, 401);
}

#[test]
fn meta_must_bring_the_verify_token() {
    let options = Options::new().provider("meta");
    let mut meta = Pair::of("meta");
    let asking = |meta: &Pair, token: &str| {
        meta.without_body("GET", &format!("hub.mode=subscribe&hub.verify_token={token}&hub.challenge=1158201444"))
    };
    assert_eq!(cause(&asking(&meta, "")), (401, Some(ErrorCode::InvalidOption)));

    let with_token = options.clone().verify_token("my token\n");
    meta.verifier = Verifier::with_options(["key"], &with_token).unwrap();
    assert!(is_echo(&asking(&meta, "my+token"), "1158201444"));
    assert!(is_echo(&meta.without_body("GET", "hub_mode=subscribe&hub_verify_token=my+token&hub_challenge=1"), "1"));
    for wrong in ["", "my", "my+token+"] {
        assert_eq!(asking(&meta, wrong).status, 401);
    }
    assert_eq!(meta.without_body("GET", "hub.mode=other&hub.verify_token=my+token&hub.challenge=1").status, 401);
    assert!(!format!("{with_token:?}{:?}", meta.verifier).contains("my token"));

    for unfit in [options.clone().verify_token(""), options.verify_token("${TOKEN}"), Options::new().verify_token("t")]
    {
        assert_eq!(host::stand_in(&unfit).unwrap_err().code(), ErrorCode::InvalidOption);
    }
    assert_eq!(Signer::with_options(["key"], &with_token).unwrap_err().code(), ErrorCode::InvalidOption);
}

#[test]
fn a_handed_secret_is_never_adopted_or_delivered() {
    let asana = Pair::of("asana");
    let handing = vec![("X-Hook-Secret", "theirs".to_owned())];
    let answer = asana.post(&handing, "").unwrap();
    assert_eq!((cause(&answer), answer.headers), ((200, None), vec![("x-hook-secret", "theirs".to_owned())]));
    assert_eq!(host::handed_secret(&asana.verifier, &handing, b"").unwrap(), "theirs");
    assert_eq!(asana.post(&Pair::keyed("asana", "theirs").sign("{}"), "{}").unwrap().status, 401);
    let unfit = asana.post(&vec![("X-Hook-Secret", "theirs\r\nset-cookie: a".to_owned())], "").unwrap();
    assert!(unfit.status == 401 && !format!("{unfit:?}").contains("theirs"));

    let (notion, body) = (Pair::keyed("notion", "secret_ours"), r#"{"verification_token":"secret_ours"}"#);
    assert!(is_empty_200(notion.post(UNSIGNED, body)) && is_empty_200(notion.post_signed(body)));
    assert_eq!(host::handed_secret(&notion.verifier, UNSIGNED, body.as_bytes()).unwrap(), "secret_ours");
}

/// Texts that a forger would like signed, and each byte at the start, in the middle and at the end of a token.
fn tempting_texts() -> Vec<Vec<u8>> {
    let events = [r#"{"for_user_id":"1"}"#, "[]", "{}", "1", "true", "null", "a=b", "QUJD+/-_==", "v0:1810000000:{}"];
    let with_each_byte = (0..=255).flat_map(|byte| [vec![byte, b'a'], vec![b'a', byte, b'a'], vec![b'a', byte]]);
    events.map(Vec::from).into_iter().chain(with_each_byte).chain([vec![], vec![b'a'; 512], vec![b'a'; 513]]).collect()
}

#[test]
fn nothing_that_xs_handshake_signs_verifies_as_an_event() {
    let x = Pair::of("x");
    let mut answered = 0;
    for text in tempting_texts() {
        let answer = x.without_body("GET", &format!("crc_token={}", percent_encode(&text, NON_ALPHANUMERIC)));
        if answer.status != 200 {
            assert!(answer.status == 401 && !answer.body.contains("sha256="));
            continue;
        }
        answered += 1;
        let token: Vec<_> = text.iter().map(|&byte| if byte == b' ' { b'+' } else { byte }).collect();
        let signature = json_of(&answer)["response_token"].as_str().unwrap().to_owned();
        assert_eq!(signature, x.sign(&token)[0].1);
        for (name, body) in
            host::signature_header_names(&x.verifier).iter().flat_map(|name| [(name, &text), (name, &token)])
        {
            assert!(x.verifier.verify([(&**name, &signature)], body).is_err(), "{text:?}");
        }
    }
    assert_eq!(answered, 68 * 3 + 6);
    assert!(x.post_signed(r#"{"for_user_id":"1"}"#).is_none());
}

#[test]
fn nothing_that_zooms_handshake_signs_could_be_an_events_signed_text() {
    let zoom = Pair::keyed("zoom", "second");
    let rotating = Verifier::with_options(["first", "second"], &Options::new().provider("zoom")).unwrap();
    let bare_hmac = Signer::with_options(["second"], &Options::new().scheme(r#"{"header":"h"}"#)).unwrap();
    let mut answered = 0;
    for text in tempting_texts().into_iter().flat_map(String::from_utf8) {
        let body = json!({"event": "endpoint.url_validation", "payload": {"plainToken": text}}).to_string();
        assert_eq!(zoom.post(UNSIGNED, &body).unwrap().status, 401);
        let answer = answer_in(rotating.receive(&zoom.sign(&body), body.as_bytes(), &context())).unwrap();
        if answer.status == 200 {
            answered += 1;
            // Every event's signed text starts with "v0:".
            assert!(!text.contains(':'));
            let expected = &bare_hmac.sign(text.as_bytes()).unwrap()[0].1;
            assert_eq!(json_of(&answer), json!({"plainToken": text, "encryptedToken": expected}));
        }
    }
    assert_eq!(answered, 67 * 3 + 6);
}

#[test]
fn the_standard_challenge_can_be_turned_off() {
    let off = Options::new().challenge(false);
    let verifier = Verifier::with_options([generate_secret().unwrap()], &off).unwrap();
    let answer = answer_in(verifier.receive([("webhook-challenge", "abc")], b"", &context())).unwrap();
    assert_eq!(cause(&answer), (401, Some(ErrorCode::MissingHeader)));
    assert_eq!(verifier.challenge_response("abc").unwrap_err().code(), ErrorCode::InvalidOption);

    let mut misspelt = Options::new();
    misspelt.set("challenge", "no");
    for unfit in [off.provider("x"), misspelt] {
        assert_eq!(host::stand_in(&unfit).unwrap_err().code(), ErrorCode::InvalidOption);
    }
}
