//! The edges of the language of descriptions, which the vectors only sample.

use hookseal::{Draft, ErrorCode, Options, Signer, Verifier, host};
use serde_json::{Value, json};

use crate::common::{NOW, Pair, URL, context};

fn signing(signed: &str, unit: &str) -> Value {
    let time = signed.contains("{time}").then(|| json!({"header": "Time", "unit": unit}));
    json!({"header": "Sig", "signed": signed, "time": time, "id": {"header": "Id"}})
}

fn pair(description: &Value) -> Pair {
    Pair::with(&Options::new().scheme(description.to_string()))
}

fn refusal(description: &Value) -> Option<String> {
    Verifier::with_options(["key"], &Options::new().scheme(description.to_string())).err().map(|e| e.to_string())
}

/// A signer holds a request to the same rules as a verifier.
fn is_unambiguous(signed: &str, unit: &str, draft: Draft, body: &str) -> bool {
    pair(&signing(signed, unit)).signer.sign_with(body.as_bytes(), &draft).is_ok()
}

fn draft() -> Draft<'static> {
    Draft::new().id("a").timestamp(NOW).url(URL)
}

#[test]
fn a_time_must_have_its_usual_width_only_where_a_digit_could_touch_it() {
    let takes_a_short_time = |signed| is_unambiguous(signed, "s", draft().timestamp(1000), "{}");
    for signed in ["{time}.{body}", "v:{time}:{body}", "{body}.{time}"] {
        assert!(takes_a_short_time(signed), "{signed}");
    }
    for signed in ["{time}{body}", "{time}1.{body}", "{time}.1{body}", "v1{time}.{body}", "{method}{time}.{body}"] {
        assert!(!takes_a_short_time(signed), "{signed}");
    }
}

#[test]
fn a_method_must_be_a_known_one_unless_it_leads_a_url() {
    let takes = |signed, method| is_unambiguous(signed, "s", draft().method(method), "{}");
    assert!(takes("{method}{url}{body}", "PURGE"));
    for signed in ["{method}{body}", "{method} {url} {body}", ".{method}{url}{body}", "{body}{url}{method}"] {
        assert_eq!([takes(signed, "PURGE"), takes(signed, "put")], [false, true], "{signed}");
    }
}

#[test]
fn a_url_cannot_trade_text_with_its_neighbour() {
    for (signed, query, body, expected) in [
        ("{body}{url}", "?a=1", "{}", true),
        ("{body}{url}", "?a=https://example.com/hook", "{}", false),
        ("{body}{url}", "?a=https://example.com/hook#b", "{}", false),
        ("{url}{body}", "?a=https://example.com/hook", "{}", true),
        ("{url}{body}", "?a={", "{}", false),
        ("{url}{body}", "?a=[", "{}", false),
        ("{url}{body}", "?a=[1]", "[{\"a\":1}]", true),
        ("{url}{body}", "", "1{\"a\":1}", false),
        ("{url}{body}", "", "{\"a\":1}", true),
        ("{url}{body}", "", "a b{\"a\":1}", true),
        ("{url}{body}", "", "a=1", true),
        ("{url}\n{body}", "?a={", "1{\"a\":1}", true),
        ("{url} {body}", "?a b", "{}", false),
        ("{url}|{body}", "?a|b", "{}", true),
        ("{url}|{id}|{body}", "?a|b", "{}", false),
        ("{url}|{id}|{body}", "?a=b", "{}", true),
        ("{body}|{id}|{url}", "?a|b", "{}", true),
    ] {
        let url = format!("{URL}{query}");
        assert_eq!(is_unambiguous(signed, "s", draft().url(&*url), body), expected, "{signed} {query} {body}");
    }
}

#[test]
fn an_id_cannot_hold_what_ends_it() {
    for (signed, unit, id, body, expected) in [
        ("{id}:{time}:{body}", "s", "a:b", "{}", true),
        ("{id}:{time}:{body}", "s", "a:123456789", "{}", true),
        ("{id}:{time}:{body}", "s", "a:1234567890", "{}", false),
        ("{id}::{time}:{body}", "s", "a::b", "{}", false),
        ("{id}::{body}", "s", "a:", "{}", false),
        ("{id}::{body}", "s", ":a", "{}", true),
        ("{body}::{id}", "s", ":a", "{}", false),
        ("{body}::{id}", "s", "a:", "{}", true),
        ("{body}:{time}:{id}", "s", "a:b", "{}", false),
        ("{id}{method}:{time}:{body}", "s", "a:b", "{}", false),
        ("{id}{time}:{body}", "s", "a:b", "{}", false),
        ("{id}:{time}:{body}", "rfc3339", "a:1234567890", "{}", true),
        ("{id}:{time}:{body}", "rfc3339", "a2026-01-01T00:00:00", "{}", false),
        ("{id}{time}{body}", "rfc3339", "a{", "a", true),
        ("{id}{time}{body}", "s", "a{", "{}", false),
        ("{id}{body}", "s", "a", "\u{feff} []", true),
        ("{id}{body}", "s", "a", "a{}", false),
        ("{body}{id}", "s", "a", "a{}\n", true),
        ("{body}{id}", "s", "a", "{}a", false),
        ("{id}x{body}", "s", "a", "a", true),
    ] {
        assert_eq!(is_unambiguous(signed, unit, draft().id(id), body), expected, "{signed} {unit} {id} {body}");
    }
}

#[test]
fn a_signed_text_that_could_be_cut_anywhere_is_refused() {
    for signed in
        ["{id}{time}x{body}", "{id}1{time}.{body}", "{url}{id}.{body}", "{id}{url}.{body}", "{body}.{id}{url}"]
    {
        assert!(refusal(&signing(signed, "s")).unwrap().contains("nothing shows where"), "{signed}");
    }
}

#[test]
fn each_limit_admits_its_own_value_and_no_more() {
    let long = |length| "a".repeat(length);
    let parts = |count: usize| "{method}".repeat(count - 1) + "{body}";
    let headers = |count| Vec::from_iter((0..count).map(|n| format!("h{n}")));
    let descriptions: [(usize, &dyn Fn(usize) -> Value); 6] = [
        (64, &|length| json!({"header": long(length)})),
        (64, &|length| json!({"header": "Sig", "label": long(length)})),
        (64, &|length| json!({"header": "Sig", "id": {"field": long(length)}})),
        (24, &|count| json!({"header": "Sig", "signed": parts(count)})),
        (4, &|count| json!({"header": headers(count)})),
        (4096, &|length| json!({"header": "Sig", "signed": long(length - 34) + "{body}"})),
    ];
    for (limit, description) in descriptions {
        assert_eq!(refusal(&description(limit)), None);
        assert!(refusal(&description(limit + 1)).is_some(), "{}", description(limit + 1));
    }
    for field in ["é", "a..b", "$.a", "a[0]"] {
        assert!(refusal(&json!({"header": "Sig", "id": {"field": field}})).is_some(), "{field}");
    }
    assert!(refusal(&json!([])).unwrap().contains("must be a JSON object"));
}

#[test]
fn the_longest_header_name_is_found_in_its_cgi_spelling() {
    let name = "a".repeat(64);
    let pair = pair(&json!({"header": name}));
    let signature = pair.sign("{}").remove(0).1;
    assert!(pair.verifier.verify(&[(format!("HTTP_{name}"), signature)], b"{}").is_ok());
}

#[test]
fn a_header_placeholder_for_the_time_or_the_id_counts_as_that() {
    let mut description = signing("{header:Time}.{header:Id}.{header:Nonce}.{body}", "s");
    description["time"] = json!({"header": "Time"});
    let pair = pair(&description);
    let headers = pair.signer.sign_with(b"{}", &draft().headers(&[("nonce", " n ")])).unwrap();
    assert_eq!(headers[..3], [("id", "a".into()), ("time", NOW.to_string()), ("nonce", "n".into())]);
    assert!(pair.verifier.verify_with(&headers, b"{}", &context()).unwrap().id_signed());

    for name in ["id", "nonce"] {
        let changed = headers.iter().map(|(own, value)| (*own, if *own == name { "a.b" } else { value.as_str() }));
        let refusal = pair.verifier.verify_with(changed, b"{}", &context()).unwrap_err();
        assert!(refusal.to_string().starts_with(&format!("The {name} header must not hold")), "{refusal}");
    }
}

#[test]
fn a_signer_fills_in_the_headers_that_it_is_not_given() {
    let signer = pair(&json!({"header": "Sig", "signed": "{header:Content-Type} {header:Nonce} {body}"})).signer;
    let headers = signer.sign_with(b"{}", &draft()).unwrap();
    assert_eq!(headers[..2], [("content-type", "application/json".into()), ("nonce", "a".into())]);
    for unfit in [" ", "é"] {
        assert!(signer.sign_with(b"{}", &draft().headers(&[("nonce", unfit)])).is_err());
    }
}

#[test]
fn a_time_in_the_body_is_needed_for_signing_only_where_the_text_repeats_it() {
    let signer = |signed| pair(&json!({"header": "Sig", "signed": signed, "time": {"field": "at"}})).signer;
    assert!(signer("{body}").sign(b"{}").is_ok());
    assert!(signer("{time}.{body}").sign(b"{}").unwrap_err().to_string().contains("whole Unix seconds"));
}

#[test]
fn a_signer_leaves_room_in_the_header_for_the_time() {
    let sign = |count| Signer::with_options(vec!["key"; count], &Options::new().provider("stripe")).unwrap().sign(b"");
    assert!(sign(31).is_ok());
    assert!(sign(32).unwrap_err().to_string().starts_with("Secret number 32 is one too many"));
}

#[test]
fn a_date_has_an_offset_of_under_a_day() {
    let verifier = pair(&signing("{time}.{body}", "rfc3339")).verifier;
    let refusal = |offset| {
        let headers = [("sig", "00".to_owned()), ("time", format!("2026-01-01T00:00:00+{offset}"))];
        verifier.verify_with(&headers, b"", &context()).unwrap_err()
    };
    assert_eq!(refusal("23:59").code(), ErrorCode::TimestampTooOld);
    for offset in ["24:00", "00:60"] {
        assert!(refusal(offset).to_string().contains("as in RFC 3339"));
    }
}

#[test]
fn a_host_keeps_a_body_to_itself_only_if_nothing_but_the_hmac_reads_it() {
    let is_lendable = |pair: Pair| host::only_hashes_large_bodies(&pair.verifier);
    for provider in ["standard", "github"] {
        assert!(is_lendable(Pair::of(provider)), "{provider}");
    }
    for provider in ["stripe", "square", "stream-chat", "gitea", "discord"] {
        assert!(!is_lendable(Pair::of(provider)), "{provider}");
    }
    assert!(is_lendable(pair(&signing("{time}{method}{body}", "s"))));
    assert!(!is_lendable(pair(&signing("{id}{body}", "s"))));
    assert!(!is_lendable(pair(&json!({"header": "Sig", "time": {"field": "at"}}))));
}

#[test]
fn a_refusal_uses_the_descriptions_own_words() {
    assert!(refusal(&signing("{bdy}", "s")).unwrap().contains("has {bdy}, which"));
    assert!(refusal(&signing("{body}}", "s")).unwrap().contains("has a brace, which"));
    let signer = pair(&json!({"header": "Sig", "signed": "{id}:{body}", "id": {"header": "Event"}})).signer;
    assert!(signer.sign_with(b"", &draft().id("a:b")).unwrap_err().to_string().starts_with("The event header"));
}
