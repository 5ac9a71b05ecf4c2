//! What is particular to Rust, or cannot be written as a vector.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hookseal::{
    Context, Draft, ErrorCode, ExplanationCode, Options, Signer, Verifier, generate_key_pair, generate_secret, host,
    verify_webhook,
};

const SECRET: &str = "whsec_dGhlIGtleSB0aGF0IHRoZXNlIHRlc3RzIHVzZQ==";

#[test]
fn takes_headers_as_maps_and_lists_and_reads_the_clock() {
    let list = Signer::new(SECRET).unwrap().sign(b"{}").unwrap();
    let map: HashMap<String, Vec<u8>> =
        list.iter().map(|(name, value)| (name.to_uppercase(), value.clone().into())).collect();
    assert!(verify_webhook(SECRET, &list, b"{}"));
    assert!(verify_webhook(SECRET, &map, b"{}"));
    assert!(verify_webhook(SECRET, list.iter().map(|(name, value)| (*name, value.as_str())), b"{}"));
    assert!(!verify_webhook(SECRET, &list, b"[]"));

    let sent: u64 = list[1].1.parse().unwrap();
    assert!(sent.abs_diff(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs()) < 60);
}

#[test]
fn makes_new_keys_and_ids_each_time() {
    assert_ne!(generate_secret().unwrap(), generate_secret().unwrap());
    let (signing_key, public_key) = generate_key_pair().unwrap();
    assert_ne!(signing_key, generate_key_pair().unwrap().0);

    let signer = Signer::new(signing_key).unwrap();
    let headers = signer.sign(b"{}").unwrap();
    assert_ne!(headers[0], signer.sign(b"{}").unwrap()[0]);
    assert!(verify_webhook(public_key, &headers, b"{}"));
}

#[test]
fn json_skips_a_byte_order_mark_and_names_its_failure() {
    let parse = |body: &[u8]| {
        let headers = Signer::new(SECRET).unwrap().sign(body).unwrap();
        Verifier::new(SECRET).unwrap().verify(&headers, body).unwrap().json::<Vec<u8>>().map_err(|error| error.code())
    };
    assert_eq!(parse(b"\xef\xbb\xbf[1]"), Ok(vec![1]));
    assert_eq!(parse(b"a=1"), Err(ErrorCode::InvalidJson));
}

#[test]
fn debug_shows_no_key() {
    assert_eq!(format!("{:?}", Verifier::new(SECRET).unwrap()), r#"Verifier { provider: "standard", .. }"#);
    assert_eq!(format!("{:?}", Signer::new(SECRET).unwrap()), r#"Signer { provider: "standard", .. }"#);
}

#[test]
fn a_tolerance_is_whole_seconds() {
    let with = |tolerance| Verifier::with_options([SECRET], &Options::new().tolerance(tolerance)).map_err(|e| e.code());
    assert_eq!(with(Duration::ZERO).unwrap_err(), ErrorCode::InvalidOption);
    assert_eq!(with(Duration::from_millis(1500)).unwrap_err(), ErrorCode::InvalidOption);

    let headers = Signer::new(SECRET).unwrap().sign_with(b"", &Draft::new().timestamp(1000)).unwrap();
    let verifier = with(Duration::from_secs(7)).unwrap();
    let at = |now| verifier.verify_with(&headers, b"", &Context::new().at(now)).map(drop).map_err(|e| e.code());
    assert_eq!([at(1007), at(1008)], [Ok(()), Err(ErrorCode::TimestampTooOld)]);
    assert_eq!([at(i64::MAX), at(i64::MIN)], [Err(ErrorCode::TimestampTooOld), Err(ErrorCode::TimestampTooNew)]);
}

#[test]
fn an_unknown_option_is_named_unless_it_could_be_a_secret() {
    let refusal = |name: &str, value: &str| {
        let mut options = Options::new();
        options.set(name, value);
        let error = Verifier::with_options([SECRET], &options).unwrap_err();
        assert_eq!(Signer::with_options([SECRET], &options).unwrap_err().code(), ErrorCode::InvalidOption);
        assert_eq!(error.code(), ErrorCode::InvalidOption);
        error.to_string()
    };
    assert!(refusal("endpoint_name", "x").contains("\"endpoint_name\""));
    for name in [SECRET, "whsec_short", "a\nb", "abcdefghijklmnopqrstu"] {
        assert!(!refusal(name, "x").contains(name));
    }
    assert!(!refusal("provider", SECRET).contains(SECRET));
    assert!(refusal("tolerance", "inf").contains("whole number"));
    assert!(refusal("endpoint_id", "").contains("endpoint_id"));
}

#[test]
fn messages_name_the_header_or_secret_at_fault() {
    let refusal =
        |headers: &[(&str, &str)]| Verifier::new(SECRET).unwrap().verify(headers, b"").unwrap_err().to_string();
    assert!(refusal(&[]).starts_with("The webhook-signature header is missing"));
    assert!(refusal(&[("svix-id", "a")]).starts_with("The svix-signature header is missing"));
    assert!(refusal(&[("svix-id", "a"), ("webhook-id", "a")]).starts_with("The webhook-signature header is missing"));

    let mistake = Verifier::with_options([SECRET, &format!("{SECRET}|None")], &Options::new()).unwrap_err();
    assert!(mistake.to_string().starts_with("Secret number 3 is empty or a placeholder"));
}

#[test]
fn a_signer_signs_the_method_that_it_is_given() {
    let options = Options::new().provider("hubspot");
    let url = "https://a.example/in";
    let signer = Signer::with_options(["key"], &options).unwrap();
    let headers = signer.sign_with(b"[]", &Draft::new().url(url).method("PUT")).unwrap();
    let verifier = Verifier::with_options(["key"], &options).unwrap();
    let verifies = |method| verifier.verify_with(&headers, b"[]", &Context::new().url(url).method(method)).is_ok();
    assert_eq!([verifies("PUT"), verifies("POST")], [true, false]);
    assert_eq!([signer.provider(), verifier.provider()], ["hubspot"; 2]);
}

#[test]
fn a_signer_takes_no_tolerance_and_an_endpoint_id_binds_its_signature() {
    let with_tolerance = Options::new().tolerance(Duration::from_secs(5));
    assert_eq!(Signer::with_options([SECRET], &with_tolerance).unwrap_err().code(), ErrorCode::InvalidOption);

    let signer = Signer::with_options([generate_key_pair().unwrap().0], &Options::new().endpoint_id("ep_1")).unwrap();
    assert!(signer.sign(b"").unwrap()[2].1.starts_with("v2a,"));
}

#[test]
fn a_secret_that_is_not_text_is_refused() {
    assert_eq!(Verifier::new(b"whsec_\xff").unwrap_err().code(), ErrorCode::InvalidSecret);
}

#[test]
fn explain_is_quick_on_deep_and_on_large_bodies() {
    let headers = Signer::new(SECRET).unwrap().sign(b"{}").unwrap();
    let verifier = Verifier::new(SECRET).unwrap();
    let started = Instant::now();
    for (body, skipped) in [("[".repeat(100_000) + &"]".repeat(100_000), false), (" ".repeat(9 << 20), true)] {
        let explanation = verifier.explain(&headers, body.as_bytes(), &Context::new()).unwrap();
        assert_eq!(explanation.code, ExplanationCode::WrongSecretOrBody);
        assert_eq!(explanation.message.contains("over 8 MiB"), skipped);
    }
    // Indenting the deep body in full would write 40 GB.
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn hosts_get_their_conversions_from_the_core() {
    assert_eq!([-0.5, 1.9, 1e300].map(|time| host::unix_seconds(time).unwrap()), [-1, 1, i64::MAX]);
    assert_eq!(host::unix_seconds(f64::NAN).unwrap_err().code(), ErrorCode::InvalidOption);
    assert_eq!([None, Some(5.0)].map(|limit| host::max_body_bytes(limit).unwrap()), [33_554_432, 5]);
    assert_eq!(host::max_body_bytes(Some(0.0)).unwrap_err().code(), ErrorCode::InvalidOption);
    assert_eq!(host::guard(|| panic!("in a test")).unwrap_err().code(), ErrorCode::Internal);
    assert_eq!([7, 0].map(host::error_code), [Some(ErrorCode::SignatureMismatch), None]);

    let verifier = Verifier::new(SECRET).unwrap();
    let reads = |name: &str| host::reads_header(&verifier, name.as_bytes());
    assert!(reads("Webhook-Challenge") && reads("HTTP_SVIX_ID") && !reads("user-agent") && !reads(&"x".repeat(74)));
}
