use hookseal::{
    Answer, Context, Draft, ErrorCode, Options, Outcome, Signer, Verifier, generate_key_pair, generate_secret,
};

fn answer(verifier: &Verifier, headers: &[(&str, String)], body: &[u8]) -> Answer {
    match verifier.receive(headers, body, &Context::new()).unwrap() {
        Outcome::Answer(answer) => answer,
        Outcome::Deliver(delivery) => panic!("delivered {delivery:?}"),
    }
}

fn cause(answer: &Answer) -> (u16, Option<ErrorCode>) {
    (answer.status, answer.cause.as_ref().map(hookseal::Error::code))
}

#[test]
fn delivers_what_is_genuine_and_refuses_the_rest_alike() {
    let secret = generate_secret().unwrap();
    let headers = Signer::new(&secret).unwrap().sign(b"{}").unwrap();
    let verifier = Verifier::new(&secret).unwrap();
    assert!(matches!(verifier.receive(&headers, b"{}", &Context::new()), Ok(Outcome::Deliver(d)) if d.body() == b"{}"));

    let refusals = [answer(&verifier, &headers, b"[]"), answer(&verifier, &[], b"{}"), Answer::unknown_endpoint()];
    let codes = [ErrorCode::SignatureMismatch, ErrorCode::MissingHeader, ErrorCode::UnknownEndpoint];
    for (refusal, code) in refusals.iter().zip(codes) {
        assert_eq!(cause(refusal), (401, Some(code)));
        assert_eq!((&refusal.headers, &refusal.body), (&refusals[0].headers, &refusals[0].body));
    }
    assert_eq!(cause(&Answer::too_large(10)), (413, Some(ErrorCode::BodyTooLarge)));
}

#[test]
fn a_challenge_is_answered_and_never_delivered() {
    let secret = generate_secret().unwrap();
    let verifier = Verifier::new(&secret).unwrap();
    let mut headers = Signer::new(&secret).unwrap().sign(b"{}").unwrap();
    headers.push(("Webhook-Challenge", "abc".into()));

    let answered = answer(&verifier, &headers, b"{}");
    assert_eq!(cause(&answered), (204, None));
    assert_eq!(answered.headers, [("webhook-challenge-response", verifier.challenge_response("abc").unwrap())]);

    let without_endpoint = Verifier::new(generate_key_pair().unwrap().1).unwrap();
    assert_eq!(cause(&answer(&without_endpoint, &headers, b"{}")), (401, Some(ErrorCode::InvalidOption)));

    headers.push(("webhook-challenge", "other".into()));
    assert_eq!(cause(&answer(&verifier, &headers, b"{}")), (401, Some(ErrorCode::MalformedHeader)));
}

#[test]
fn the_requests_own_query_replaces_that_of_the_configured_url() {
    let options = Options::new().provider("square");
    let verifier = Verifier::with_options(["key"], &options).unwrap();
    let signer = Signer::with_options(["key"], &options).unwrap();
    let headers = signer.sign_with(b"{}", &Draft::new().url("https://a.example/in?b=2")).unwrap();
    let delivers = |url: &str, query: &str| {
        let outcome = verifier.receive(&headers, b"{}", &Context::new().url(url).query(query));
        outcome.map(|outcome| matches!(outcome, Outcome::Deliver(_))).map_err(|error| error.code())
    };
    assert_eq!(delivers("https://a.example/in", "b=2"), Ok(true));
    assert_eq!(delivers("https://a.example/in?b=1", "b=2"), Ok(true));
    assert_eq!(delivers("https://a.example/in?b=2", ""), Ok(true));
    assert_eq!(delivers("https://a.example/in?b=2", "b=3"), Ok(false));
    assert_eq!(delivers("", "b=2"), Err(ErrorCode::InvalidOption));
}
